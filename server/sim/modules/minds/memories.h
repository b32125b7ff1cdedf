#pragma once

#include <span>
#include <string>
#include <string_view>

#include "server/sim/modules/minds/contents.h"

namespace townsfolk::sim {

// What NPCs remember, and what they make of it. For one without memory these do nothing and find
// nothing. Each changes only the minds that it is given, and those that write no trace may run in
// parallel.
class Memories {
 public:
  explicit Memories(MindPool& pool) : pool_(pool), town_(pool.town), rules_(pool.rules.memory) {}

  // Null once it is due to be forgotten.
  const memory::Cell* find(const Mind& mind, memory::Topic topic) const;
  float strength(const Mind& mind, const memory::Cell& cell) const;
  bool is_in_mind(const Mind& mind, memory::Topic topic) const;
  // In words, for `explain` and the trace.
  std::string name_of(memory::Subject subject) const;

  // People. Neither of the first two writes a trace.
  void perceive(Mind& mind, memory::Subject who, bool attended) const;
  // It has to do with them, which fixes them in its memory.
  void deal_with(Mind& mind, memory::Subject who) const;
  // A greeting alone leaves a fainter memory.
  void greet(Mind& mind, memory::Subject who) const;
  void shift_regard(Mind& mind, memory::Subject who, float by) const;
  void keep_words(Mind& mind, memory::Subject who, std::string_view words) const;
  std::string words_of(const Mind& mind, const memory::Cell& cell) const;
  // 0 until it has recalled them, so nobody is familiar at a first meeting.
  float familiarity(const Mind& mind, memory::Subject who) const;
  float regard(const Mind& mind, memory::Subject who) const;
  bool avoids(const Mind& mind, memory::Subject who) const {
    return regard(mind, who) < rules_.avoid_below;
  }

  // Things that happen. A vivid one is rehearsed into long-term memory at once.
  void notice(Mind& mind, world::StimulusId stimulus) const;
  void on_applied(Mind& mind, memory::Topic topic, Report report, bool vivid) const;
  // Until when a fright makes it shun a place: until a memory that starts at the strength of the
  // fear would be forgotten. Recalls do not lengthen that.
  double end_of_shunning_s(const Mind& mind, float fear) const;
  // Whether it still keeps away from where this scene happened.
  bool is_shunned(const Mind& mind, const memory::Cell& scene) const;
  bool has_news(const Mind& mind) const;
  // Passes on the freshest things that the listener does not know, and says how many.
  int tell(Mind& teller, Mind& listener) const;
  // Whether it keeps away from there, or from anywhere: for a fright, or a way found blocked.
  const memory::Cell* reason_to_avoid(const Mind& mind, PlaceId place) const;
  bool avoids_any_place(const Mind& mind) const;

  // Rehearses it into long-term memory, or recalls it and gives it this content. Says if it is new.
  bool fix(Mind& mind, memory::Topic topic, std::span<const std::byte> content = {}) const;

  // After a reload: takes over each memory whose subject still has its name.
  void inherit(Mind& mind, const Mind& former, const Memories& previous) const;

 private:
  memory::WorkingMemory::Step activate(Mind& mind, memory::Topic topic, std::uint32_t times) const;
  // Recalls what has just come to mind. Null if there is nothing to recall.
  const memory::Cell* bring_back(Mind& mind, memory::Topic topic, bool entered) const;
  void take_in(Mind& mind, memory::Subject who, memory::WorkingMemory::Step step) const;
  const memory::Cell* store(Mind& mind, memory::Topic topic, std::span<const std::byte> content,
                            float first_strength) const;
  void rewrite(Mind& mind, const memory::Cell& cell, std::span<const std::byte> content) const;
  float forgetting_rate_per_s(const Mind& mind, memory::Kind kind) const;
  void limit_acquaintances(Mind& mind) const;
  bool is_news(const Mind& mind, const memory::Cell& cell) const;
  void pass_on(Mind& teller, Mind& listener, memory::Topic topic) const;
  std::optional<memory::Topic> translate(memory::Topic topic, const Memories& previous) const;

  MindPool& pool_;
  Town& town_;
  const world::MemoryRules& rules_;
};

// By how much a deed changes the regard of one who sees it, or to whom it is done.
float regard_for_deed(const world::StimulusRule& deed, bool done_to_it);

}  // namespace townsfolk::sim
