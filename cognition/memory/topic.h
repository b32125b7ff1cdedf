#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace townsfolk::memory {

enum class Kind : std::uint8_t { kEntity, kScene, kPath, kMission, kRule };
inline constexpr std::array<std::string_view, 5> kKindNames = {"entity", "scene", "path", "mission",
                                                               "rule"};

enum class Stage : std::uint8_t { kInstant, kShort, kLong };
inline constexpr std::array<std::string_view, 3> kStageNames = {"instant", "short", "long"};

// Who or what a memory is about. The caller gives both numbers their meaning. `sort` is
// below 16.
struct Subject {
  std::uint8_t sort = 0;
  std::uint32_t id = 0;

  bool operator==(const Subject&) const = default;
};

// An NPC has at most one memory of each kind about each subject.
struct Topic {
  Subject subject;
  Kind kind = Kind::kEntity;

  bool operator==(const Topic&) const = default;
  // It sorts by kind, and then by subject.
  constexpr std::uint64_t key() const {
    return std::uint64_t{static_cast<std::uint8_t>(kind)} << 36 |
           std::uint64_t{subject.sort} << 32 | subject.id;
  }
};

}  // namespace townsfolk::memory
