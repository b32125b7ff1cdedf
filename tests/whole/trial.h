#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>

#include "tests/support/files.h"
#include "tests/whole/game_server.h"
#include "tests/whole/machine.h"
#include "tests/whole/npc_tracker.h"
#include "tests/whole/visitor.h"

namespace townsfolk::whole {

// One seed's run of the whole system: a storm, a calm, and an audit. docs/testing.md describes it.
class Trial {
 public:
  struct Tally {
    std::uint64_t npcs_compared = 0;
    std::uint64_t orders_done = 0;
    std::uint64_t restarts = 0;
    std::uint64_t npcs_brought_back = 0;
    // A hash of the states that the town went through.
    std::uint64_t fingerprint = 0;

    bool operator==(const Tally&) const = default;
  };

  explicit Trial(std::uint64_t seed);

  // Throws at the first check that fails.
  Tally run();

 private:
  void run_round(bool stormy);
  void run_until(const std::string& what, const std::function<bool()>& done);
  void disturb();
  void edit_world(bool validly);
  void ask_for_reload();
  void inspect_people();
  void start();
  void note_state();
  void restart();
  void check_what_was_kept(bool killed);

  void settle();
  void check_every_replica();
  v1::Done find_everyone();
  void check_slots_and_seats(const v1::Done& everyone);
  void check_nothing_is_left();

  Dice dice_;
  test::ScratchFolder folder_;
  Machine machine_;
  GameServer game_;
  std::deque<Visitor> visitors_;
  NpcTracker tracker_;
  unsigned version_ = 0;
  unsigned version_before_ = 0;
  std::int64_t round_ = 0;
  std::uint32_t rounds_to_restart_ = 0;
  int network_stall_ticks_ = 0;
  bool everyone_has_left_ = false;
  bool world_is_valid_ = true;
  // One entry for each of the last rounds before a restart, the newest last.
  std::deque<std::uint64_t> hashes_;
  Tally tally_;
};

}  // namespace townsfolk::whole
