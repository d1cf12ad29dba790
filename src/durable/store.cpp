#include <weir/store.hpp>

#include <chrono>
#include <stdexcept>

#include "durable/request_wait.hpp"

namespace weir::inline WEIR_ABI {

using detail::request_wait;
namespace stored = detail::stored;

store::store(std::shared_ptr<stored::backend> opened)
    : thread_(detail::store_thread::start(std::move(opened))) {}

detail::answer_ptr<store_counts> store::make_counts() const {
  return std::make_shared<request_wait<store_counts, stored::count>>(*thread_, nullptr);
}

detail::answer_ptr<std::optional<record>> store::make_find(std::string id) const {
  auto wait =
      std::make_shared<request_wait<std::optional<record>, stored::find>>(*thread_, nullptr, std::move(id));
  wait->request.id = wait->name;
  return wait;
}

detail::answer_ptr<page> store::make_list(const list_options& options) const {
  auto wait = std::make_shared<request_wait<page, stored::list>>(*thread_, nullptr);
  wait->request.options = options;
  return wait;
}

detail::answer_ptr<void> store::make_set_result(std::string id, std::string bytes,
                                                std::optional<item_state> only_if) const {
  auto wait = std::make_shared<request_wait<void, stored::set_result>>(*thread_, nullptr, std::move(id),
                                                                       std::move(bytes));
  wait->request = {.id = wait->name, .bytes = wait->value, .only_if = only_if};
  wait->writes = true;
  return wait;
}

using value_wait = request_wait<std::optional<std::string>, stored::exchange>;

store::value_answer store::make_get(std::string name) const {
  auto wait = std::make_shared<value_wait>(*thread_, nullptr, std::move(name));
  wait->request.name = wait->name;
  return wait;
}

store::value_answer store::make_put(std::string name, std::optional<std::string> value) const {
  const bool erases = !value;
  auto wait = std::make_shared<value_wait>(*thread_, nullptr, std::move(name), std::move(value).value_or(""));
  wait->request = {.name = wait->name, .replaces = true};
  if (!erases) wait->request.value = wait->value;
  wait->writes = true;
  return wait;
}

using forget_wait = request_wait<std::uint64_t, stored::forget>;

detail::answer_ptr<std::uint64_t> store::make_forget(std::string id) const {
  auto wait = std::make_shared<forget_wait>(*thread_, nullptr, std::move(id));
  wait->request.id = wait->name;
  wait->writes = true;
  return wait;
}

detail::answer_ptr<std::uint64_t> store::make_forget_older(detail::duration age) const {
  if (!(age.count() >= 0)) throw std::invalid_argument("weir: an age must not be negative");
  auto wait = std::make_shared<forget_wait>(*thread_, nullptr);
  wait->request.age = std::chrono::ceil<std::chrono::milliseconds>(detail::to_ticks(age));
  wait->writes = true;
  return wait;
}

detail::answer_ptr<void> store::make_sync() const {
  auto wait = std::make_shared<request_wait<void, stored::sync>>(*thread_, nullptr);
  wait->writes = true;
  return wait;
}

}  // namespace weir::inline WEIR_ABI
