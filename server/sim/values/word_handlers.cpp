#include "server/sim/values/word_handlers.h"

#include "base/check.h"
#include "cognition/behaviour/storage.h"

namespace townsfolk::sim {

WordHandlers::Handler& WordHandlers::handler_of(std::string_view word) {
  const behaviour::WordInfo* info = behaviour::find_word(word);
  check(info != nullptr, "a word that has a handler is in the vocabulary");
  return handlers_[static_cast<std::size_t>(info->word)];
}

void WordHandlers::add_question(std::string_view word, Question question) {
  handler_of(word).question = std::move(question);
}

void WordHandlers::add_action(std::string_view word, Action action) {
  handler_of(word).action = std::move(action);
}

behaviour::Value WordHandlers::answer(Slot npc, const behaviour::WordInfo& word,
                                      Arguments arguments) const {
  const Question& question = handlers_[static_cast<std::size_t>(word.word)].question;
  return question ? question(npc, arguments)
                  : behaviour::convert(behaviour::Value::of_integer(0), word.gives);
}

bool WordHandlers::perform(Slot npc, const behaviour::WordInfo& word, Arguments arguments) const {
  const Action& action = handlers_[static_cast<std::size_t>(word.word)].action;
  return action && action(npc, arguments);
}

}  // namespace townsfolk::sim
