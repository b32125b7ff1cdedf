#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "cognition/emotion/personality.h"

// The appraisal of Ortony, Clore and Collins: of events, of acts and of things.
namespace townsfolk::emotion {

// An index into kEmotionNames. Of two emotions that are equally strong, the earlier is shown.
using Emotion = std::uint8_t;
inline constexpr std::array<std::string_view, 22> kEmotionNames = {
    "fear",      "anger",        "gratitude",      "remorse", "gratification", "fears_confirmed",
    "relief",    "satisfaction", "disappointment", "hope",    "pity",          "gloating",
    "happy_for", "resentment",   "distress",       "joy",     "shame",         "pride",
    "reproach",  "admiration",   "hate",           "love"};
inline constexpr Emotion kFear = 0;

enum class Prospect : std::uint8_t { kActual, kPossible, kConfirmed, kDisconfirmed };

// What a stimulus means to one NPC. Each number runs from −1 to 1, and 0 means that it does not
// apply.
struct Situation {
  float desirability = 0;
  Prospect prospect = Prospect::kActual;
  // The desirability for someone else.
  float fortune = 0;
  // Whether the NPC likes that other person.
  bool likes_other = true;
  float praiseworthiness = 0;
  bool own_act = false;
  float appeal = 0;
};

// What a situation must be like for an emotion to follow. A field that is left out is not tested.
// For a number of the situation, true asks for more than zero and false for less.
struct Condition {
  std::optional<bool> desirable;
  std::optional<Prospect> prospect;
  std::optional<bool> fortunate;
  std::optional<bool> likes_other;
  std::optional<bool> praiseworthy;
  std::optional<bool> own_act;
  std::optional<bool> appealing;

  // Whether the emotion is good to feel: relief is, and so is gloating.
  bool is_pleasant() const;
  // Gives the mean size of the numbers that the condition tests, or 0 if it does not hold.
  float weight_in(const Situation& situation) const;
};

// f(r): the intensity is 1 within the near distance, and falls to the motive's level at the far
// one.
float intensity_at(float distance_m, float motive, float near_m, float far_m);

struct AppraisalRule {
  Condition when;
  // The two distances are those of the average person. `traits` scales them.
  float near_m = 2;
  float far_m = 10;
  TraitWeights traits{};
  float half_life_s = 20;

  // Gives 0 where the rule does not apply. The motive must be at its threshold.
  float intensity(const Situation& situation, const Personality& personality, float motive,
                  float distance_m) const;
};

}  // namespace townsfolk::emotion
