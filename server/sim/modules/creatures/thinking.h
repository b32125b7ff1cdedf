#pragma once

#include <deque>
#include <vector>

#include "server/sim/entity/chunks.h"
#include "server/sim/modules/creatures/brain.h"

namespace townsfolk::sim::creatures {

// Runs the thoughts of the creatures in parallel, and then applies their effects in a fixed order.
class Thinking {
 public:
  Thinking(Ecosystem& ecosystem, int threads);

  // Each creature whose alarm is due has one thought.
  void run();
  // Aborts a creature's tree between two runs.
  void stop_tree(Slot slot);

 private:
  void apply(const Effect& effect);
  void apply(Slot slot, Command command, const std::string& text);
  // Ends the task with which the creature's tree waits for the result of a command.
  void answer(Slot slot, bool succeeded);
  void die(Slot slot, LossCause cause);
  void note(Slot slot, std::string_view event, std::string_view key, std::string_view text);

  Ecosystem& ecosystem_;
  Town& town_;
  // By thread.
  std::deque<Brain> brains_;
  bool writes_town_values_ = false;
  std::vector<Slot> due_;
  // The tick of the next thought of each creature in `due_`.
  std::vector<proto::Tick> next_thoughts_;
  Chunks<Effect> effects_;
};

}  // namespace townsfolk::sim::creatures
