#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

namespace townsfolk::bench {

struct KillTally {
  int kills = 0;
  int kills_while_starting = 0;
  int kills_while_saving = 0;
  int answered = 0;
  // The commands that were unanswered at a kill and sent again.
  int retried = 0;
  // How many of the retried commands the server had already stored.
  int found_kept = 0;
  // The remaining counts are faults. `lost` and `doubled` are NPCs that the answers and the town
  // disagree on. `wrong_answers` are commands that were refused, or answered differently the second
  // time. `divergences` are journals whose replay differed.
  int lost = 0;
  int doubled = 0;
  int wrong_answers = 0;
  int divergences = 0;
};

// Serves `world`, which must have the role `visitor`, from `state` under a stream of commands, and
// sends it SIGKILL at that many random moments. Throws if a restart does not open.
KillTally run_kills(const std::filesystem::path& world, const std::filesystem::path& state,
                    int kills, std::uint64_t seed,
                    const std::function<void(const KillTally&)>& after_each = {});

}  // namespace townsfolk::bench
