#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/state_stream.h"

namespace townsfolk::sim::format_1 {

// Reads the plain values of state version 1. Numbers are little-endian and have no padding between
// them. A flag is one byte, and a list begins with a 32-bit count. Damage throws DamagedState.
class ByteReader {
 public:
  explicit ByteReader(std::span<const std::byte> bytes) : unread_(bytes) {}

  // `what` names the value, as in "a place".
  static void require(bool holds, std::string_view what) {
    if (holds) return;
    throw DamagedState("the state from release 0.1.0 is damaged: " + std::string(what) +
                       " is not valid");
  }

  bool at_end() const { return unread_.empty(); }

  std::span<const std::byte> bytes(std::size_t size) {
    if (size > unread_.size()) {
      throw DamagedState("the state from release 0.1.0 is damaged: it ends too soon");
    }
    return std::exchange(unread_, unread_.subspan(size)).first(size);
  }
  template <typename Number>
  Number read() {
    static_assert(std::is_arithmetic_v<Number> && !std::is_same_v<Number, bool>);
    Number number;
    std::memcpy(&number, bytes(sizeof number).data(), sizeof number);
    return number;
  }
  // A NaN is within no range.
  template <typename Number>
  Number within(std::type_identity_t<Number> low, std::type_identity_t<Number> high,
                std::string_view what) {
    const auto number = read<Number>();
    require(number >= low && number <= high, what);
    return number;
  }
  template <typename Index>
  Index below(std::size_t size, std::string_view what) {
    const auto index = read<Index>();
    require(index < size, what);
    return index;
  }
  // Reads the number of one of the items, and gives that item.
  template <typename Index, typename Items>
  const auto& one_of(const Items& items, std::string_view what) {
    return items[below<Index>(std::size(items), what)];
  }
  bool flag() { return read<std::uint8_t>() != 0; }
  glm::vec2 vec2() { return {read<float>(), read<float>()}; }
  glm::vec3 vec3() { return {read<float>(), read<float>(), read<float>()}; }

  // Reads the length of a list, and refuses one that the remaining bytes could not hold.
  std::uint32_t count() {
    const auto items = read<std::uint32_t>();
    require(items <= unread_.size(), "the length of a list");
    return items;
  }
  // Calls `read_item` once for each item of a list.
  template <typename ReadItem>
  void list(const ReadItem& read_item) {
    for (std::uint32_t left = count(); left > 0; --left) read_item();
  }
  std::span<const std::byte> byte_list() { return bytes(count()); }
  std::string text() {
    const std::span<const std::byte> letters = byte_list();
    return {reinterpret_cast<const char*>(letters.data()), letters.size()};
  }

  // Passes over one value of each of these types.
  template <typename... Values>
  void skip() {
    bytes((sizeof(Values) + ...));
  }
  // Passes over a list whose items each have one value of each of these types.
  template <typename... Values>
  void skip_list() {
    bytes(count() * (sizeof(Values) + ...));
  }

 private:
  static_assert(sizeof(glm::vec2) == 8 && sizeof(glm::vec3) == 12 && sizeof(bool) == 1);

  std::span<const std::byte> unread_;
};

}  // namespace townsfolk::sim::format_1
