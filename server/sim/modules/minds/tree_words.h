#pragma once

#include <optional>
#include <vector>

#include "server/sim/activity/greetings.h"
#include "server/sim/modules/minds/conversations.h"
#include "server/sim/modules/minds/stimuli.h"
#include "server/sim/values/word_handlers.h"

namespace townsfolk::sim {

// The handlers of the words by which a tree reaches its NPC's mind. The NPC need not have one.
class TreeWords {
 public:
  TreeWords(MindPool& pool, const Conversations& conversations, const Greetings& greetings);

  void add_questions(WordHandlers& words, const Memories& memories,
                     const Acquaintances& acquaintances, const Moods& moods) const;
  void add_actions(WordHandlers& words, Moods& moods, Errands& errands, Lessons& lessons,
                   Stimuli& stimuli) const;

 private:
  using Arguments = WordHandlers::Arguments;

  // What one of the program's texts names.
  struct Meaning {
    std::optional<std::uint8_t> trait;
    std::optional<emotion::Motive> motive;
    std::optional<emotion::Emotion> emotion;
    std::optional<world::StimulusId> stimulus;
    std::optional<world::LessonId> lesson;
    std::optional<world::ErrandId> errand;
    proto::NameId expression = 0;
  };

  // Gives the meaning of the first argument.
  const Meaning& meaning_of(Arguments arguments) const {
    return meanings_[arguments.empty() ? 0 : arguments[0].text()];
  }
  // `answer` takes a Mind and a Meaning. An NPC without a mind gets `without_mind`.
  template <typename Result, typename Answer>
  void add_question(WordHandlers& words, std::string_view word, Result without_mind,
                    Answer answer) const;
  // `act` takes a Slot, a Meaning and the Arguments.
  template <typename Act>
  void add_instant(WordHandlers& words, std::string_view word, Act act) const;
  // Gives null, and says so in the trace, if the NPC lacks the faculty that the word needs.
  Mind* mind_for(Slot npc, std::string_view word, world::MindFaculty faculty) const;
  memory::Subject company_of(Slot npc) const;
  bool run_away(Slot npc, float metres, float pace) const;

  MindPool& pool_;
  Town& town_;
  const Conversations& conversations_;
  const Greetings& greetings_;
  // By Symbol.
  std::vector<Meaning> meanings_;
};

}  // namespace townsfolk::sim
