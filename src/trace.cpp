#include <weir/trace.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <system_error>
#include <utility>

namespace weir {
namespace {

// The length of the well-formed UTF-8 character that `text` begins with, or 0.
std::size_t character_length(std::string_view text) noexcept {
  const auto byte = [&](std::size_t at) -> unsigned {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U;
  };
  const unsigned first = byte(0);
  if (first < 0x80) return 1;
  if (first < 0xC2 || first > 0xF4) return 0;
  const bool is_overlong = (first == 0xE0 && byte(1) < 0xA0) || (first == 0xF0 && byte(1) < 0x90);
  const bool is_no_character = (first == 0xED && byte(1) > 0x9F) || (first == 0xF4 && byte(1) > 0x8F);
  if (is_overlong || is_no_character) return 0;
  const std::size_t length = 2U + (first >= 0xE0 ? 1U : 0U) + (first >= 0xF0 ? 1U : 0U);
  for (std::size_t at = 1; at < length; ++at) {
    if ((byte(at) & 0xC0U) != 0x80) return 0;
  }
  return length;
}

std::string json_string(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string quoted = "\"";
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    const auto first = static_cast<unsigned char>(text.front());
    if (length == 0) {
      quoted += "\\ufffd";
    } else if (first < ' ' || first == '"' || first == '\\') {
      quoted += {'\\', 'u', '0', '0', hex[first / 16U], hex[first % 16U]};
    } else {
      quoted += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return quoted + '"';
}

const char* label_of(hold reason) noexcept {
  switch (reason) {
    case hold::paused: return "paused";
    case hold::rate: return "rate";
    case hold::throttle: return "throttle";
    case hold::key: return "key";
    case hold::backoff: return "backoff";
    case hold::shared: return "shared limit";
    case hold::quota: return "quota";
    case hold::outage: return "outage";
    case hold::nothing:
    case hold::limit: break;  // The full rows show that.
  }
  return nullptr;
}

class trace_file {
 public:
  explicit trace_file(const std::string& path) : path_(path), file_(std::fopen(path.c_str(), "wb")) {
    if (!file_) throw_last_error();
    can_seek_ = std::ftell(file_.get()) >= 0;
    put("[");
    put_row_name(held_row, "waiting");
    make_complete();
  }
  trace_file(const trace_file&) = delete;
  trace_file& operator=(const trace_file&) = delete;
  ~trace_file() {
    if (!is_complete_) {
      static_cast<void>(std::fputs(ending.data(), file_.get()));  // NOLINT(*-stringview-data-*)
    }
  }

  void write(const event& seen) {
    const std::scoped_lock lock{mutex_};
    if (!origin_) origin_ = seen.time;
    switch (seen.kind) {
      case event::added: ++unsettled_; break;
      case event::started: begin_attempt(seen); break;
      case event::ended: end_attempt(seen); break;
      case event::held: begin_hold(seen); break;
      case event::settled:
        if (--unsettled_ != 0) break;
        end_hold(seen.time);
        make_complete();
        break;
    }
  }

 private:
  using time_point = std::chrono::steady_clock::time_point;
  struct close_file {
    void operator()(std::FILE* file) const noexcept { static_cast<void>(std::fclose(file)); }
  };

  static constexpr std::size_t held_row = 0;
  static constexpr std::string_view ending = "\n]\n";

  void begin_attempt(const event& seen) {
    if (hold_ && (hold_->key.empty() || hold_->key == seen.key)) end_hold(seen.time);
    for (; named_slots_ <= seen.slot; ++named_slots_) {
      put_row_name(named_slots_ + 1, "slot " + std::to_string(named_slots_));
    }
    std::string name = seen.name.empty() ? "task " + std::to_string(seen.id) : seen.name;
    if (seen.attempt > 1) name += " (attempt " + std::to_string(seen.attempt) + ")";
    put_record('B', seen.slot + 1, seen.time,
               R"("name":)" + json_string(name) + R"(,"args":{"id":)" + std::to_string(seen.id) +
                   R"(,"attempt":)" + std::to_string(seen.attempt) + R"(,"key":)" + json_string(seen.key) +
                   "}");
  }

  void end_attempt(const event& seen) {
    const std::string failure = seen.failure ? R"("failure":)" + json_string(seen.failure->message()) : "";
    put_record('E', seen.slot + 1, seen.time, R"("args":{)" + failure + "}");
  }

  void begin_hold(const event& seen) {
    end_hold(seen.time);
    const char* label = label_of(seen.reason);
    if (label == nullptr) return;
    hold_ = seen;
    put_record('B', held_row, seen.time,
               R"("name":)" + json_string(label) + R"(,"args":{"key":)" + json_string(seen.key) + "}");
  }

  void end_hold(time_point now) {
    if (!hold_) return;
    put_record('E', held_row, std::clamp(hold_->until.value_or(now), hold_->time, now), R"("args":{})");
    hold_.reset();
  }

  void put_row_name(std::size_t row, const std::string& name) {
    put_record('M', row, origin_.value_or(time_point{}),
               R"("name":"thread_name","args":{"name":)" + json_string(name) + "}");
  }

  void put_record(char phase, std::size_t row, time_point time, const std::string& fields) {
    if (std::exchange(is_complete_, false) &&
        std::fseek(file_.get(), -static_cast<long>(ending.size()), SEEK_CUR) != 0) {
      throw_last_error();
    }
    const auto since = std::chrono::floor<std::chrono::microseconds>(time - origin_.value_or(time));
    put(std::exchange(has_records_, true) ? ",\n" : "\n");
    put(std::string{R"({"ph":")"} + phase + R"(","pid":1,"tid":)" + std::to_string(row) + R"(,"ts":)" +
        std::to_string(since.count()) + "," + fields + "}");
  }

  // The next record overwrites the ending. A pipe gets it only at the very end.
  void make_complete() {
    if (can_seek_ && !std::exchange(is_complete_, true)) put(ending);
    if (std::fflush(file_.get()) != 0) throw_last_error();
  }

  void put(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) throw_last_error();
  }

  [[noreturn]] void throw_last_error() const {
    const int code = errno;
    throw std::system_error(code, std::generic_category(), "weir: cannot write the trace " + path_);
  }

  std::mutex mutex_;  // Guards all that follows.
  std::string path_;
  std::unique_ptr<std::FILE, close_file> file_;
  std::optional<time_point> origin_;
  std::optional<event> hold_;
  std::int64_t unsettled_ = 0;
  std::size_t named_slots_ = 0;
  bool can_seek_ = false;
  bool has_records_ = false;
  bool is_complete_ = false;
};

}  // namespace

std::function<void(const event&)> trace_to(const std::string& path) {
  return [file = std::make_shared<trace_file>(path)](const event& seen) { file->write(seen); };
}

}  // namespace weir
