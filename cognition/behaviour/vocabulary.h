#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "cognition/behaviour/definition.h"

namespace townsfolk::behaviour {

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
  // The faculties' words are numbered on from here, and go to Host::use.
  kFaculty,
};

// The furthest that a tree can look or be heard.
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
  std::optional<double> fallback;  // Where it may be left out.
  // A constant outside these is a mistake; a computed number is clamped.
  double least = -1e15;
  double most = 1e15;
};

struct WordInfo {
  enum class Role : std::uint8_t {
    kLasting,  // An action that may take many ticks, so it can only be a node of its own.
    kInstant,
    kQuestion,  // Gives a value of type `gives`. As a node, it fails on false or zero.
  };

  Word word;
  std::string_view name;
  Role role;
  std::string_view doc;
  std::vector<Parameter> parameters;
  Type::Base gives = Type::Base::kAny;
  std::string_view behaviac_name;  // Where the editor has this method of its own.
};

// Every action and condition that a tree can use, in the order of Word.
std::span<const WordInfo> vocabulary();
const WordInfo* find_word(std::string_view name);

}  // namespace townsfolk::behaviour
