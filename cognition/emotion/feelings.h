#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "base/state_stream.h"
#include "cognition/emotion/appraisal.h"

namespace townsfolk::emotion {

// An emotion that has decayed to less than this is over.
inline constexpr float kFaintest = 0.05F;

// The emotions that one NPC has now. Each halves at its own rate, in closed form. Times are the low
// bits of the tick count.
class Feelings {
 public:
  struct Felt {
    Emotion emotion = 0;
    float intensity = 0;
  };

  bool empty() const { return count_ == 0; }
  // 0 for a tick before the emotion was last raised.
  float intensity(Emotion emotion, std::uint32_t tick) const;
  std::optional<Felt> strongest(std::uint32_t tick) const;

  // Raises it to that intensity, unless it is there already. With no room, the faintest gives way.
  // Says whether it rose.
  bool stir(Felt felt, float half_life_ticks, std::uint32_t tick);
  void end(Emotion emotion);
  void drop_faded(std::uint32_t tick);

  void serialize(StateStream& state);

 private:
  struct Entry {
    float peak = 0;
    float half_life_ticks = 1;
    std::uint32_t peak_tick = 0;
    Emotion emotion = 0;

    float at(std::uint32_t tick) const;
  };

  std::span<const Entry> entries() const { return {entries_.data(), count_}; }

  std::uint8_t count_ = 0;
  std::array<Entry, 6> entries_;
};

}  // namespace townsfolk::emotion
