#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace townsfolk::generator {

inline constexpr std::string_view kWorldFileName = "world.yaml";
inline constexpr std::string_view kMapFileName = "streets.map";

struct NewTown {
  std::string world_text;
  std::string map_text;
  double ground_m2 = 0;
};

// A town for exactly that many NPCs, with at most 10 m² of ground each once it has a few thousand.
NewTown make_town(std::int64_t npcs, std::uint64_t seed);

// The same town with no seats, queues or groups. The benchmarks measure it, so it must not change.
NewTown make_plain_town(std::int64_t npcs, std::uint64_t seed);

}  // namespace townsfolk::generator
