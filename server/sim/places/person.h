#pragma once

#include <compare>
#include <cstdint>
#include <utility>

#include "proto/ids.h"

namespace townsfolk::sim {

// An NPC, a player's avatar, or nobody.
struct Person {
  enum class Kind : std::uint8_t { kNobody, kNpc, kAvatar };

  static Person npc(proto::NpcId id) { return {Kind::kNpc, id}; }
  static Person avatar(proto::AvatarId id) { return {Kind::kAvatar, id}; }
  auto operator<=>(const Person&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, Person person) {  // NOLINT(readability-identifier-naming)
    return Hash::combine(std::move(hash), person.kind, person.id);
  }
  explicit operator bool() const { return kind != Kind::kNobody; }
  bool is_npc() const { return kind == Kind::kNpc; }
  bool is_avatar() const { return kind == Kind::kAvatar; }

  Kind kind = Kind::kNobody;
  std::uint32_t id = 0;
};

}  // namespace townsfolk::sim
