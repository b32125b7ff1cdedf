#pragma once

#include <string_view>

namespace townsfolk::world {

// The animations that an NPC plays for a player who talks to it, and for one who gives it
// something. Every world has them.
inline constexpr std::string_view kListenAnimation = "listen";
inline constexpr std::string_view kThankAnimation = "thank";

}  // namespace townsfolk::world
