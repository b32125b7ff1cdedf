#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "base/slot.h"
#include "cognition/behaviour/value.h"
#include "cognition/behaviour/vocabulary.h"

namespace townsfolk::sim {

// What the modules do for their words of the trees' vocabulary. In a town where a word has no
// handler, a question gives zero, an instant action does nothing, and a lasting action fails.
class WordHandlers {
 public:
  using Arguments = std::span<const behaviour::Value>;
  // It is called from any thread while trees tick, so it must change nothing.
  using Question = std::function<behaviour::Value(Slot npc, Arguments arguments)>;
  // It is called after the trees have ticked. A lasting action fails at once if this gives false.
  // Otherwise it ends with the walk that it has started, or with BehaviourTrees::end_walk.
  using Action = std::function<bool(Slot npc, Arguments arguments)>;

  // The word must be in the vocabulary.
  void add_question(std::string_view word, Question question);
  // The word must be in the vocabulary.
  void add_action(std::string_view word, Action action);

  behaviour::Value answer(Slot npc, const behaviour::WordInfo& word, Arguments arguments) const;
  bool perform(Slot npc, const behaviour::WordInfo& word, Arguments arguments) const;

 private:
  struct Handler {
    Question question;
    Action action;
  };

  Handler& handler_of(std::string_view word);

  // By behaviour::Word.
  std::vector<Handler> handlers_{behaviour::vocabulary().size()};
};

}  // namespace townsfolk::sim
