#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

// The glTF reader stops at its first error by throwing, and parse_gltf() makes that a status.
namespace townsfolk::nav::gltf {

struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> message, Values&&... values) {
  throw Refusal(fmt::format(message, std::forward<Values>(values)...));
}

// For a file that breaks the specification.
template <typename... Values>
[[noreturn]] void refuse_invalid(fmt::format_string<Values...> message, Values&&... values) {
  refuse("this is not valid glTF: {}. Export it again",
         fmt::format(message, std::forward<Values>(values)...));
}

template <typename Item>
const Item& item_at(const std::vector<Item>& items, int index, std::string_view noun) {
  if (index < 0 || std::cmp_greater_equal(index, items.size())) {
    refuse_invalid("it refers to {} {}, and has only {}", noun, index, items.size());
  }
  return items[index];
}

// Counts something against its limit.
class Allowance {
 public:
  Allowance(std::size_t limit, std::string_view unit) : limit_(limit), unit_(unit) {}

  void take(std::size_t amount) {
    if (amount > limit_ - taken_) {
      refuse("the level has more than {} {}. Export only what is walked on or into", limit_, unit_);
    }
    taken_ += amount;
  }

 private:
  std::size_t limit_;
  std::string_view unit_;
  std::size_t taken_ = 0;
};

}  // namespace townsfolk::nav::gltf
