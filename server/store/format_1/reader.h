#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/state_stream.h"

namespace townsfolk::store::format_1 {

// Reads the encoding of release 0.1.0: little-endian numbers with no tags, and a 32-bit count
// before each text or list. Every call throws DamagedState if the bytes end too soon.
class Reader {
 public:
  explicit Reader(std::span<const std::byte> bytes) : unread_(bytes) {}

  template <typename Number>
  Number number() {
    Number value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  // Throws unless the number is from `low` to `high`. `what` names it in the error.
  template <typename Number>
  Number number_within(Number low, Number high, std::string_view what) {
    const auto value = number<Number>();
    require(value >= low && value <= high, what);
    return value;
  }
  template <typename Number>
  std::optional<Number> optional_number() {
    return flag() ? std::optional(number<Number>()) : std::nullopt;
  }
  bool flag() { return number<std::uint8_t>() != 0; }
  // The length of a list. Each item takes at least one byte.
  std::uint32_t count() {
    const auto value = number<std::uint32_t>();
    require(value <= unread_.size(), "the length of a list");
    return value;
  }
  std::span<const std::byte> bytes() { return take(count()); }
  std::string text() {
    const std::span<const std::byte> letters = bytes();
    return {reinterpret_cast<const char*>(letters.data()), letters.size()};
  }
  bool at_end() const { return unread_.empty(); }

  static void require(bool holds, std::string_view what) {
    if (!holds) throw DamagedState(std::string(what) + " is out of range");
  }

 private:
  std::span<const std::byte> take(std::size_t size) {
    if (size > unread_.size()) throw DamagedState("it ends too soon");
    return std::exchange(unread_, unread_.subspan(size)).first(size);
  }

  std::span<const std::byte> unread_;
};

}  // namespace townsfolk::store::format_1
