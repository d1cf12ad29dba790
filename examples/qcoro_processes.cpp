// Qt's event loop and QCoro's coroutines: six processes, two at a time, all driven from the main thread.

#include <iostream>
#include <memory>
#include <ranges>
#include <stdexcept>
#include <string>
#include <utility>

#include <weir/weir.hpp>

// After Asio, which has a function called `emit`: that is a macro in Qt.
#include <QCoreApplication>
#include <QCoroProcess>
#include <QCoroTask>
#include <QProcess>

namespace {

/// Hands the queue's work to Qt's main thread. Timers wait in `context`, on a thread of Asio's.
class qt_executor {
 public:
  explicit qt_executor(asio::execution_context& context) noexcept : context_(&context) {}

  template <class Work>
  void execute(Work work) const {
    QMetaObject::invokeMethod(
        QCoreApplication::instance(), [copyable = std::make_shared<Work>(std::move(work))] { (*copyable)(); },
        Qt::QueuedConnection);
  }

  [[nodiscard]] asio::execution_context& query(asio::execution::context_t /*tag*/) const noexcept {
    return *context_;
  }
  static constexpr auto query(asio::execution::blocking_t /*tag*/) noexcept {
    return asio::execution::blocking_t::never;
  }
  bool operator==(const qt_executor&) const noexcept = default;

 private:
  asio::execution_context* context_;
};

QCoro::Task<std::string> square(int number) {
  QProcess process;
  process.start("expr", {QString::number(number), "*", QString::number(number)});
  if (!co_await qCoro(process).waitForFinished()) throw std::runtime_error("expr did not run");
  co_return process.readAllStandardOutput().toStdString();
}

QCoro::Task<> print_squares(weir::task_queue& queue) {
  const auto squares = co_await queue.map(std::views::iota(1, 7), square, weir::use_awaiter);
  for (const weir::result<std::string>& each : squares) std::cout << each.value_or("failed\n");
}

}  // namespace

int main(int argc, char** argv) {
  asio::execution_context timers;
  const QCoreApplication application{argc, argv};
  weir::task_queue queue{qt_executor{timers}, {.limit = 2, .retry = {.retries = 1}}};
  QCoro::waitFor(print_squares(queue));
}
