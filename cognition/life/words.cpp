#include "cognition/life/words.h"

namespace townsfolk::life {

std::vector<behaviour::WordInfo> creature_words() {
  using enum behaviour::WordInfo::Role;
  constexpr auto kWord = behaviour::Word::kFirstModuleWord;
  constexpr auto kNumber = behaviour::Type::Base::kDouble;
  const behaviour::Parameter pace{
      "pace", behaviour::Parameter::Kind::kNumber, "Times the creature's own speed", 1, 0.1, 4};
  return {
      {kWord, "school", kLasting, "Moves with its kind, for ever.", {pace}},
      {kWord,
       "seek_food",
       kLasting,
       "Goes to the best food that it perceives, or runs down prey. Fails if there is none.",
       {pace}},
      {kWord, "eat", kLasting,
       "Grazes until the meal ends, or strikes at the prey beside it. Fails if it gets too "
       "little."},
      {kWord, "evade", kLasting, "Makes for cover, or away from what it fears, for ever.", {pace}},
      {kWord,
       "seek_mate",
       kLasting,
       "Goes to a willing mate that it perceives. Fails if there is none.",
       {pace}},
      {kWord, "mate", kLasting, "Mates with the one beside it. Fails unless both may."},
      {kWord,
       "seek_site",
       kLasting,
       "Goes to the site of its brood, or else to the nearest spawning site with room.",
       {pace}},
      {kWord, "give_birth", kLasting,
       "Lays its eggs or bears its young. Fails if they are not due, or it is at no site."},
      {kWord,
       "travel",
       kLasting,
       "Follows a link out of its habitat. Fails if it has no reason to.",
       {pace}},
      {kWord, "appetite", kQuestion, "A creature's, from 0 to 1.", {}, kNumber},
      {kWord, "libido", kQuestion, "A creature's, from 0 to 1.", {}, kNumber},
      {kWord, "fear", kQuestion, "A creature's, from 0 to 1.", {}, kNumber},
      {kWord, "development", kQuestion, "A creature's, from 0 to 1.", {}, kNumber},
  };
}

std::optional<Verb> verb_of(const behaviour::WordInfo& word) {
  static const auto first = static_cast<int>(behaviour::find_word("school")->word);
  const int index = static_cast<int>(word.word) - first;
  if (index < 0 || index > static_cast<int>(Verb::kDevelopment)) return std::nullopt;
  return static_cast<Verb>(index);
}

}  // namespace townsfolk::life
