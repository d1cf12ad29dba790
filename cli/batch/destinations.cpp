#include "batch/destinations.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/core.h>

#include "output/quoting.hpp"
#include "state/digest.hpp"
#include "state/location.hpp"

namespace cli {
namespace {

constexpr std::array<std::string_view, 5> state_suffixes{"", "-wal", "-shm", "-lock", "-journal"};

// An owner is stored as its name for messages, a NUL, and its id.
std::string owner_entry(const step& work, const item& input, std::string_view id) {
  return fmt::format("{}{}{}", escaped(shown_name(work, input)), '\0', id);
}

std::string id_in(const std::string& owner) { return owner.substr(owner.find('\0') + 1); }

item_error clash_with(const std::string& owner, const destination& place) {
  const std::string other = owner.substr(0, owner.find('\0'));
  return item_error{
      place.is_file
          ? fmt::format("it would replace {}, the file of {}; put a placeholder in -o that tells them apart",
                        shortened(place.name), other)
          : fmt::format(
                "it would replace the upload of {}; put a placeholder in the URL that tells them apart",
                other)};
}

std::filesystem::path real_path(const std::filesystem::path& given) {
  std::error_code unreadable;  // The attempt will fail, and say why.
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(given, unreadable);
  return unreadable ? given.lexically_normal() : resolved;
}

}  // namespace

destination_register::destination_register(const batch_options& options, step& work, int input_descriptor)
    : work_(&work) {
  std::error_code deleted;
  working_folder_ = std::filesystem::current_path(deleted);
  if (options.state && !is_url(*options.state)) state_path_ = real_path(working_folder_ / *options.state);
  const auto protect = [&](int number, const char* role) {
    if (struct stat found{}; ::fstat(number, &found) == 0) {
      own_files_.push_back({found.st_dev, found.st_ino, role});
    }
  };
  protect(input_descriptor, "input");
  protect(STDOUT_FILENO, "standard output");
  protect(STDERR_FILENO, "standard error");
}

std::vector<claimed_destination> destination_register::claim(item& input) {
  std::vector<claimed_destination> claimed;
  if (!work_->has_destinations()) return claimed;
  try {
    for (destination& place : prepare_item(*work_, input)->destinations()) {
      std::optional<claimed_destination> wanted = resolve(std::move(place));
      if (!wanted) continue;
      const std::string ours = short_key(id_of(input));
      const auto owner = owners_.insert(short_key(wanted->key), owner_entry(*work_, input, ours));
      if (owner && id_in(*owner) != ours) throw clash_with(*owner, wanted->place);
      claimed.push_back(*std::move(wanted));
    }
  } catch (const item_error& refused) {
    input.fault = refused.what();
  }
  return claimed;
}

std::optional<claimed_destination> destination_register::resolve(destination place) const {
  if (!place.is_file) {
    std::string key = "url " + digest_of(place.name);  // It may hold a secret.
    return claimed_destination{std::move(place), std::move(key), {}};
  }
  const auto refuse = [&](std::string_view role) {
    throw item_error(fmt::format("it would replace {}, which is this run's {}", shortened(place.name), role));
  };
  if (struct stat found{}; ::stat(place.name.c_str(), &found) == 0) {
    if (!S_ISREG(found.st_mode)) return std::nullopt;
    for (const own_file& each : own_files_) {
      if (each.device == found.st_dev && each.inode == found.st_ino) refuse(each.role);
    }
  }
  const std::filesystem::path file = real_path(working_folder_ / place.name);
  const std::string_view text = file.native();
  if (!state_path_.empty() && text.starts_with(state_path_) &&
      std::ranges::count(state_suffixes, text.substr(state_path_.size())) != 0) {
    refuse("state");
  }
  // Relative inside the working folder, so that the folder can be moved together with its state.
  const std::string inside = working_folder_ / "";
  std::string key = fmt::format("file {}", text.substr(text.starts_with(inside) ? inside.size() : 0));
  return claimed_destination{std::move(place), std::move(key), file.parent_path()};
}

asio::awaitable<void> destination_register::claim_in_state(const weir::store& items, const item& input,
                                                           const claimed_destination& wanted) const {
  const std::string name = "weir.destination/" + digest_of(wanted.key);
  const std::optional<std::string> owner = (co_await items.get(name)).value();
  if (owner && id_in(*owner) == id_of(input)) co_return;
  if (owner) {
    const auto other = co_await items.find(id_in(*owner));
    const weir::item_state state = *other ? (*other)->state : weir::item_state::pending;
    if (state == weir::item_state::succeeded || state == weir::item_state::running) {
      throw clash_with(*owner, wanted.place);
    }
  }
  const std::optional<std::string> ours = owner_entry(*work_, input, id_of(input));
  const std::optional<std::string> former = (co_await items.put(name, ours)).value();
  if (!former || former == owner || former == ours) co_return;
  (co_await items.put(name, former)).value();  // Another worker came in between.
  throw clash_with(*former, wanted.place);
}

}  // namespace cli
