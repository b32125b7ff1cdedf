#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace townsfolk {

// An entity's index in the simulation's arrays. A slot is used again after its entity is removed,
// so anything that is saved, remembered or sent holds the permanent proto::NpcId instead. A slot
// indexes an array directly, but it does not convert to or from an id.
class Slot {
 public:
  constexpr Slot() = default;
  constexpr explicit Slot(std::uint32_t index) : index_(index) {}

  constexpr std::uint32_t index() const { return index_; }
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr operator std::size_t() const { return index_; }
  operator std::uint32_t() const = delete;

  constexpr auto operator<=>(const Slot&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, Slot slot) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), slot.index_);
  }
  // For a StateStream. The reader must check the value.
  template <typename Stream>
  void serialize(Stream& stream) {
    stream.fields(index_);
  }

 private:
  std::uint32_t index_ = UINT32_MAX;
};

inline constexpr Slot kNoSlot;

}  // namespace townsfolk
