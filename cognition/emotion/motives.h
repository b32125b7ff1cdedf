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
  // The motive never falls below this.
  float least = 0;
  // This is negative for a motive that fades by itself.
  float rise_per_h = 0;
  // The motive falls at this rate instead, while the NPC does something that satisfies it.
  float relief_per_h = 1;
  // α: from this level on, a stimulus can cause an emotion.
  float threshold = 0;

  float shifted(float level, float by) const { return std::clamp(level + by, least, 1.0F); }
  float rate_per_h(bool satisfying) const { return satisfying ? -relief_per_h : rise_per_h; }
  float after(float level, float hours, bool satisfying) const {
    return shifted(level, rate_per_h(satisfying) * hours);
  }
};

}  // namespace townsfolk::emotion
