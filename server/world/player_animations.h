#pragma once

#include <string_view>

namespace townsfolk::world {

// What an NPC plays for a player who talks to it, and for one who gives to it. Every world has
// them.
inline constexpr std::string_view kListenAnimation = "listen";
inline constexpr std::string_view kThankAnimation = "thank";

}  // namespace townsfolk::world
