#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace townsfolk::sim {

// What a reload, or a restore from the save of another build, did to the NPCs.
struct ReloadReport {
  std::uint32_t kept = 0;
  std::uint32_t undisturbed = 0;  // Those of the kept whose activity runs on.
  std::uint32_t added = 0;
  std::uint32_t dropped = 0;
  // Those whom an earlier reload had dropped. They are neither kept nor added.
  std::uint32_t returned = 0;
  // For a log, such as "added 20 NPCs: baker" or "dropped 1 place: well".
  std::vector<std::string> lines;
};

}  // namespace townsfolk::sim
