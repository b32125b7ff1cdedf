#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace townsfolk::emotion {

enum Motive : std::uint8_t { kHunger, kRest, kCompany, kSafety, kFun };
inline constexpr std::array<std::string_view, 5> kMotiveNames = {"hunger", "rest", "company",
                                                                 "safety", "fun"};
inline constexpr std::size_t kMotiveCount = kMotiveNames.size();

// How one motive changes, by the game hour.
struct Drive {
  float start = 0;
  // It never falls lower.
  float least = 0;
  // Negative for one that fades by itself.
  float rise_per_h = 0;
  // In place of the rise, while the NPC does something that satisfies it.
  float relief_per_h = 1;
  // α: from here on, a stimulus can stir an emotion.
  float threshold = 0;

  float shifted(float level, float by) const { return std::clamp(level + by, least, 1.0F); }
  float after(float level, float hours, bool satisfying) const {
    return shifted(level, (satisfying ? -relief_per_h : rise_per_h) * hours);
  }
};

}  // namespace townsfolk::emotion
