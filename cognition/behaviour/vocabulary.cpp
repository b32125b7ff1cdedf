#include "cognition/behaviour/vocabulary.h"

#include <fmt/core.h>

#include <algorithm>

namespace townsfolk::behaviour {
namespace {

std::vector<WordInfo> action_words() {
  using enum Parameter::Kind;
  using enum WordInfo::Role;
  return {
      {Word::kGo,
       "go",
       kLasting,
       "Walks there. Fails if there is no way.",
       {{"to", kText,
         "spot, post, waypoint, home, the name or tag of a place, a person, or a point"},
        {"pace", kNumber, "Times the NPC's own speed", 1, 0.1, 4}}},
      {Word::kFace,
       "face",
       kInstant,
       "Turns on the spot. Fails if there is nothing to face.",
       {{"toward", kFacing,
         "place, player, random, another person, or degrees from +x towards +z"}}},
      {Word::kPlay,
       "play",
       kInstant,
       "Sets the animation that clients show.",
       {{"animation", kText, "Its name; empty for none"}}},
      {Word::kSay,
       "say",
       kInstant,
       "Sends a line to the clients that see the NPC.",
       {{"line", kText, "The words"}}},
      {Word::kWait,
       "wait",
       kLasting,
       "Waits in real time. Fails if the time is not above zero.",
       {{"time", kDuration, "Milliseconds"},
        {"up_to", kDuration, "If longer, a random time between the two is taken", 0}}},
      {Word::kWaitTicks,
       "wait_ticks",
       kLasting,
       "Succeeds on that tick, counting the first.",
       {{"ticks", kNumber, "There are 20 in a second"}}},
      {Word::kRest, "rest", kLasting, "Runs for ever, at no cost."},
      {Word::kClaimSlot, "claim_slot", kLasting,
       "Takes a free slot at the row's place, which becomes the NPC's post. Fails if none is "
       "free."},
      {Word::kReleaseSlot, "release_slot", kInstant, "Gives up a slot taken by claim_slot."},
      {Word::kEmit,
       "emit",
       kInstant,
       "Sends an event, which NPCs nearby hear on the next tick.",
       {{"event", kText, "Its name"},
        {"within", kNumber, "Metres", 10, 0, kReachMaxM},
        {"value", kNumber, "Goes to the parameter arg0 of a tree that the event starts", 0}}},
      {Word::kReceive,
       "receive",
       kLasting,
       "Waits for an event, at no cost.",
       {{"event", kText, "Its name"}}},
      {Word::kRun,
       "run",
       kLasting,
       "Runs another tree, and gives its result.",
       {{"tree", kText, "A template's name, or a tree file's path without its extension"}}},
      {Word::kLog,
       "log",
       kInstant,
       "Writes a line in the trace.",
       {{"message", kText, "A text, or a variable or a word that gives any value"}},
       Type::Base::kAny,
       "LogMessage"},
  };
}

std::vector<WordInfo> question_words() {
  using enum Parameter::Kind;
  using enum WordInfo::Role;
  using Base = Type::Base;
  const Parameter offset{"offset", kNumber, "Hours to add", 0, -24, 24};
  const Parameter within{"within", kNumber, "Metres", {}, 0, kReachMaxM};
  const Parameter list{"list", kList, "A variable"};
  const Parameter item{"item", kAny, "A value"};
  return {
      {Word::kChance,
       "chance",
       kQuestion,
       "True that often.",
       {{"probability", kNumber, "From 0 to 1", {}, 0, 1}},
       Base::kBool},
      {Word::kRandom,
       "random",
       kQuestion,
       "A number from low up to, but not including, high.",
       {{"low", kNumber, "The least", 0}, {"high", kNumber, "The bound", 1}},
       Base::kDouble},
      {Word::kBetween,
       "between",
       kQuestion,
       "True from the one time of day until the other, across midnight if need be.",
       {{"from", kTime, "Hours since midnight", {}, 0, 24},
        {"to", kTime, "Hours since midnight", {}, 0, 24}},
       Base::kBool},
      {Word::kDaytime, "daytime", kQuestion, "True from sunrise until sunset.", {}, Base::kBool},
      {Word::kHour,
       "hour",
       kQuestion,
       "Hours since midnight, with the fraction.",
       {},
       Base::kDouble},
      {Word::kSunrise, "sunrise", kQuestion, "The hour of sunrise.", {offset}, Base::kDouble},
      {Word::kSunset, "sunset", kQuestion, "The hour of sunset.", {offset}, Base::kDouble},
      {Word::kPlayersNear,
       "players_near",
       kQuestion,
       "How many players are that near.",
       {within},
       Base::kInt32},
      {Word::kNpcsNear,
       "npcs_near",
       kQuestion,
       "How many other NPCs out of doors are that near.",
       {within},
       Base::kInt32},
      {Word::kListAdd,
       "list_add",
       kInstant,
       "Appends the item.",
       {list, item},
       Base::kAny,
       "VectorAdd"},
      {Word::kListRemove,
       "list_remove",
       kInstant,
       "Removes the first equal item.",
       {list, item},
       Base::kAny,
       "VectorRemove"},
      {Word::kListClear,
       "list_clear",
       kInstant,
       "Removes every item.",
       {list},
       Base::kAny,
       "VectorClear"},
      {Word::kListContains,
       "list_contains",
       kQuestion,
       "True if it has an equal item.",
       {list, item},
       Base::kBool,
       "VectorContains"},
      {Word::kListLength,
       "list_length",
       kQuestion,
       "How many items it has.",
       {list},
       Base::kInt32,
       "VectorLength"},
  };
}

std::vector<WordInfo>& registered_words() {
  static std::vector<WordInfo> words = [] {
    std::vector<WordInfo> all = action_words();
    std::ranges::move(question_words(), std::back_inserter(all));
    // Pointers to the words stay valid as more are registered.
    all.reserve(kWordsMax);
    return all;
  }();
  return words;
}

absl::Status check_new_word(const WordInfo& word) {
  const auto refuse = [&](const std::string& problem) {
    return absl::InvalidArgumentError(fmt::format("the tree word '{}' {}", word.name, problem));
  };
  if (word.name.empty() ||
      word.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string_view::npos) {
    return refuse("has a bad name; use only the letters a to z and '_'");
  }
  if (find_word(word.name) != nullptr) return refuse("is taken; give it another name");
  if (word.parameters.size() > kArgumentsMax) {
    return refuse(fmt::format("has too many parameters; give it at most {}", kArgumentsMax));
  }
  if (vocabulary().size() == kWordsMax) {
    return refuse(fmt::format("is over the limit of {} words; register fewer", kWordsMax));
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<WordInfo> date_words() {
  const auto word = [](std::string_view name, std::string_view doc, Type::Base gives) {
    return WordInfo{.name = name, .role = WordInfo::Role::kQuestion, .doc = doc, .gives = gives};
  };
  return {word("day", "The number of the day, from 1.", Type::Base::kInt64),
          word("weekday", "The name of the weekday, such as monday.", Type::Base::kText),
          word("season", "The name of the season, or an empty text.", Type::Base::kText),
          word("weather", "The name of the weather, or an empty text.", Type::Base::kText)};
}

std::span<const WordInfo> vocabulary() { return registered_words(); }

absl::Status register_words(std::string_view module, std::vector<WordInfo> words) {
  for (WordInfo& word : words) {
    if (absl::Status status = check_new_word(word); !status.ok()) return status;
    word.word = static_cast<Word>(vocabulary().size());
    word.module = module;
    registered_words().push_back(std::move(word));
  }
  return absl::OkStatus();
}

const WordInfo* find_word(std::string_view name) {
  const auto found = std::ranges::find(vocabulary(), name, &WordInfo::name);
  return found == vocabulary().end() ? nullptr : &*found;
}

}  // namespace townsfolk::behaviour
