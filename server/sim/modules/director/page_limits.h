#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

// The limits of one page of an answer to find_npcs.
namespace townsfolk::sim {

inline constexpr std::size_t kPageBytesMax = 48'000;

constexpr std::uint32_t npcs_per_page(std::uint32_t asked_for) {
  constexpr std::uint32_t kPageNpcsMax = 256;
  return asked_for == 0 ? kPageNpcsMax : std::min(asked_for, kPageNpcsMax);
}

}  // namespace townsfolk::sim
