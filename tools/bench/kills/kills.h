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
  // Unanswered at a kill and sent again, and how many such the server had already kept.
  int retried = 0;
  int found_kept = 0;
  // These are faults: NPCs that the answers and the town disagree on, commands that were refused or
  // answered otherwise than at first, and journals that came out otherwise when replayed.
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
