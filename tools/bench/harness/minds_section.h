#pragma once

namespace townsfolk::bench {

// Append this to the world file that `townsfolk new` writes, to give every NPC a mind.
inline constexpr const char* kMindsSection = R"(
minds:
  roles: {merchant: {}, guard: {}, dancer: {}, shopper: {}, neighbour: {}}
  motives: {hunger: {errand: eat}}
  errands: {eat: {go: stall, do: idle}}
)";

}  // namespace townsfolk::bench
