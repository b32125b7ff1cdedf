#include "server/world/trees/mind_words.h"

namespace townsfolk::world {

std::vector<behaviour::WordInfo> mind_words() {
  using namespace behaviour;
  using enum Parameter::Kind;
  using enum WordInfo::Role;
  constexpr Word kWord = Word::kFirstModuleWord;
  constexpr Type::Base kLevel = Type::Base::kDouble;
  constexpr Type::Base kTruth = Type::Base::kBool;
  const Parameter trait{"name", kText, "One of the five traits, such as openness"};
  const Parameter need{"name", kText, "hunger, rest, company, safety or fun"};
  const Parameter emotion{"emotion", kText, "One of the 22, such as fear"};
  const Parameter stimulus{"stimulus", kText, "One of the world's stimuli"};
  const Parameter either{"name", kText, "One of the world's stimuli or lessons"};
  const Parameter face{"expression", kText, "Its name; empty for the emotion's own"};
  const Parameter amount{"by", kNumber, "How far it falls; negative to raise it", 1, -1, 1};
  const Parameter lesson{"lesson", kText, "One of the world's lessons"};
  const Parameter errand{"name", kText, "One of the world's errands"};
  const Parameter metres{"metres", kNumber, "How far", 15, 1, kReachMaxM};
  const Parameter pace{"pace", kNumber, "Times the NPC's own speed", 2, 0.1, 4};
  return {
      {kWord, "trait", kQuestion, "A trait of its personality, from 0 to 1.", {trait}, kLevel},
      {kWord, "motive", kQuestion, "A motive's level, from 0 to 1.", {need}, kLevel},
      {kWord, "motivated", kQuestion, "True if the motive is at its threshold.", {need}, kTruth},
      {kWord, "feeling", kQuestion, "An emotion's intensity, from 0 to 1.", {emotion}, kLevel},
      {kWord, "noticed", kQuestion, "True while it is in short-term memory.", {stimulus}, kTruth},
      {kWord, "remembers", kQuestion, "The strength of that long-term memory.", {either}, kLevel},
      {kWord, "familiarity", kQuestion, "How well it knows its company, from 0 to 1.", {}, kLevel},
      {kWord, "regard", kQuestion, "How it likes its company, from -1 to 1.", {}, kLevel},
      {kWord, "express", kInstant, "Sets the expression that clients show.", {face}},
      {kWord, "cause", kInstant, "Makes it happen where the NPC stands.", {stimulus}},
      {kWord, "treat", kInstant, "Does it to the NPC's company.", {stimulus}},
      {kWord, "satisfy", kInstant, "Lowers a motive.", {need, amount}},
      {kWord, "learn", kInstant, "Learns it, or recalls it.", {lesson}},
      {kWord, "errand", kInstant, "Leaves the row for it, if the row allows.", {errand}},
      {kWord,
       "run_away",
       kLasting,
       "Goes away from what last caused it an emotion.",
       {metres, pace}},
  };
}

}  // namespace townsfolk::world
