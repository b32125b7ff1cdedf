#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "cognition/behaviour/definition.h"

namespace townsfolk::behaviour {

// The words that the tree engine carries out itself. Fingerprints in saves depend on these numbers,
// and on those of the built-in modules' words, which follow them.
enum class Word : std::uint8_t {
  kGo,
  kFace,
  kPlay,
  kSay,
  kWait,
  kWaitTicks,
  kRest,
  kClaimSlot,
  kReleaseSlot,
  kEmit,
  kReceive,
  kRun,
  kLog,
  kChance,
  kRandom,
  kBetween,
  kDaytime,
  kHour,
  kSunrise,
  kSunset,
  kPlayersNear,
  kNpcsNear,
  kListAdd,
  kListRemove,
  kListClear,
  kListContains,
  kListLength,
  // register_words() numbers the modules' words from here on. They go to Host::use.
  kFirstModuleWord,
};

inline constexpr std::size_t kWordsMax = 256;
// The greatest distance at which a tree can look or be heard.
inline constexpr double kReachMaxM = 100;

struct Parameter {
  enum class Kind : std::uint8_t {
    kNumber,
    kDuration,  // Milliseconds.
    kTime,      // Hours since midnight.
    kText,
    kFacing,  // Text or degrees.
    kList,
    kAny,
  };

  std::string_view name;
  Kind kind;
  std::string_view doc;
  // The default. A parameter with no default must be given.
  std::optional<double> fallback;
  // A constant outside this range is a mistake. A computed number is clamped to it.
  double least = -1e15;
  double most = 1e15;
};

// The declaration of an action or a question that trees can use. Its texts must be constants.
struct WordInfo {
  enum class Role : std::uint8_t {
    kLasting,  // An action that may take many ticks, so it can only be a node of its own.
    kInstant,
    kQuestion,  // Gives a value of type `gives`. As a node, it fails on false or zero.
  };

  // register_words() sets this.
  Word word = Word::kFirstModuleWord;
  std::string_view name;
  Role role = Role::kInstant;
  std::string_view doc;
  std::vector<Parameter> parameters;
  Type::Base gives = Type::Base::kAny;
  // Set if the behaviac editor has its own name for this word.
  std::string_view behaviac_name;
  // register_words() sets this. It is empty for the engine's own words.
  std::string_view module;
};

// Every action and condition that a tree can use, in the order of Word.
std::span<const WordInfo> vocabulary();
const WordInfo* find_word(std::string_view name);

// The words that ask Host::date. They are registered under this module's name, after the words
// whose numbers are in saves.
inline constexpr std::string_view kCalendarModule = "calendar";
std::vector<WordInfo> date_words();

// Adds a module's words to the vocabulary. Call it at program start, before any tree is read and
// before any other thread runs. It stops at the first word that it cannot add.
absl::Status register_words(std::string_view module, std::vector<WordInfo> words);

}  // namespace townsfolk::behaviour
