#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "cognition/behaviour/mind_words.h"
#include "server/sim/modules/minds/mind_parts.h"

namespace townsfolk::sim {

// Answers and carries out the words by which trees reach a mind.
class TreeWords {
 public:
  explicit TreeWords(MindParts& parts);

  behaviour::Value answer(NpcId npc, behaviour::MindWord word,
                          std::span<const behaviour::Value> arguments) const;
  // The NPC need not have a mind. False for a lasting word that could not begin.
  bool perform(NpcId npc, const behaviour::WordInfo& info,
               std::span<const behaviour::Value> arguments);
  // An errand aborts its tree, so it waits until all that the tree asked for has been done.
  void start_errands();
  void serialize_shared(StateStream& state);

 private:
  // What one of the program's texts names.
  struct Meaning {
    std::optional<std::uint8_t> trait, motive, emotion, stimulus, lesson, errand;
    proto::NameId expression = 0;
  };

  const Meaning& meaning_of(std::span<const behaviour::Value> arguments) const {
    return meanings_[arguments.empty() ? 0 : arguments[0].text()];
  }
  memory::Subject company_of(const Mind& mind) const;
  float number_for(const Mind& mind, behaviour::MindWord word, const Meaning& named) const;
  float strength_of(const Mind& mind, const Meaning& named) const;
  bool has_faculty_for(NpcId npc, behaviour::MindWord word) const;
  void express(NpcId npc, proto::NameId expression);
  bool run_away(const Mind& mind, float metres, float pace);

  MindParts& parts_;
  std::vector<Meaning> meanings_;  // By Symbol.
  std::vector<std::pair<NpcId, world::ErrandId>> errands_asked_;
};

}  // namespace townsfolk::sim
