#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "proto/commands.h"

namespace townsfolk::proto {

enum class Role : std::uint8_t { kSpectator, kPlayer, kDirector };

// What one connection may do, from its token or from where it connected.
struct Grant {
  Role role = Role::kSpectator;
  // A player's own avatar, which it keeps from one visit to the next. With none, the server picks
  // one.
  AvatarId avatar = kNoAvatar;
  float view_range_max_m = kViewRangeMaxM;
  // Who the token was given to. It separates one director's request ids from another's.
  std::string subject;
  // The token's remaining lifetime when it was checked. Empty if there was no token.
  std::optional<std::int64_t> valid_for_s;
};

}  // namespace townsfolk::proto
