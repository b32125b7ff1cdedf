#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace townsfolk {

// Collects a module's share of the state as flat bytes. Only numbers and enums go in, so no
// padding or pointer can reach the hash.
class StateWriter {
 public:
  template <typename... Values>
    requires((std::is_arithmetic_v<Values> || std::is_enum_v<Values>) && ...)
  void put(Values... values) {
    (put_bytes(std::as_bytes(std::span(&values, 1))), ...);
  }

  void put_bytes(std::span<const std::byte> bytes);
  void put_text(std::string_view text) {
    put(text.size());
    put_bytes(std::as_bytes(std::span(text)));
  }

  std::span<const std::byte> bytes() const { return bytes_; }
  // Folds what was written into `hash`, and starts afresh.
  std::uint64_t drain_into(std::uint64_t hash);

 private:
  std::vector<std::byte> bytes_;
};

}  // namespace townsfolk
