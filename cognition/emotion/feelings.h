#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <optional>
#include <span>

#include "cognition/emotion/appraisal.h"

namespace townsfolk::emotion {

// An emotion that has decayed to less than this is over.
inline constexpr float kIntensityMin = 0.05F;

// The emotions that one NPC has now. Each halves at its own rate, in closed form. Times are the low
// bits of the tick count.
class Feelings {
 public:
  struct Felt {
    Emotion emotion = 0;
    float intensity = 0;
  };
  // An emotion that had the intensity `peak` at `peak_tick`.
  struct Entry {
    float peak = 0;
    float half_life_ticks = 1;
    std::uint32_t peak_tick = 0;
    Emotion emotion = 0;

    float at(std::uint32_t tick) const;
  };

  bool empty() const { return entries_.empty(); }
  std::span<const Entry> entries() const { return entries_; }
  // Gives 0 for a tick before the emotion was last raised.
  float intensity(Emotion emotion, std::uint32_t tick) const;
  std::optional<Felt> strongest(std::uint32_t tick) const;

  // Raises the emotion to that intensity, and gives false if it was there already. If the NPC has
  // six emotions, a new one replaces the weakest.
  bool raise(Felt felt, float half_life_ticks, std::uint32_t tick);
  void end(Emotion emotion);
  void drop_faded(std::uint32_t tick);

 private:
  // Most NPCs have no emotion, or one.
  absl::InlinedVector<Entry, 1> entries_;
};

}  // namespace townsfolk::emotion
