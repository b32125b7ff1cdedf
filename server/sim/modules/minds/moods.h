#pragma once

#include <array>
#include <optional>

#include "server/sim/module/module.h"
#include "server/sim/modules/minds/mind.h"

namespace townsfolk::sim {

// Motives and emotions, and what clients are shown of them.
class Moods {
 public:
  using Felt = emotion::Feelings::Felt;

  // What a stimulus did to one NPC.
  struct Stirring {
    // The strongest emotion that it called for, and the fear.
    float intensity = 0;
    float fear = 0;
    // The strongest that rose, of those that call for a reaction.
    std::optional<Felt> reaction;
  };

  Moods(const Services& services, MindPool& pool);

  // Motives. Each of these changes only that mind, and may run in parallel.
  float level(const Mind& mind, emotion::Motive motive) const;
  bool is_motivated(const Mind& mind, emotion::Motive motive) const;
  void shift(Mind& mind, emotion::Motive motive, float by) const;
  // From now on its motives follow what it is doing now.
  void follow_activity(Mind& mind) const;
  // The highest motive that has an errand and has reached its urge.
  std::optional<emotion::Motive> urge(const Mind& mind) const;

  // `share` weakens it, as for fear that is caught from another.
  Stirring appraise(Mind& mind, const world::StimulusRule& stimulus,
                    const emotion::Situation& situation, float distance_m, float share = 1);
  // Call it once a glance. It ends an expression that a tree chose, if that is one of an emotion's
  // own and the emotion has fallen below it since the last glance.
  void end_outlived_expression(Mind& mind) const;
  // What clients would be shown now.
  proto::Feeling face_of(const Mind& mind) const;
  // Whether its emotions have decayed enough for clients to be told again.
  bool is_shown_stale(const Mind& mind) const;
  void show(Mind& mind);

  std::uint64_t stirred_count(emotion::Emotion emotion) const { return stirred_[emotion]; }

 private:
  void settle(Mind& mind) const;
  // Whether the strongest emotion is the one last shown, at about the same intensity.
  bool is_as_shown(const Mind& mind, proto::Feeling face) const;
  void begin(const Mind& mind, Felt felt, const world::StimulusRule& stimulus);

  const Services& services_;
  MindPool& pool_;
  std::array<std::optional<behaviour::Symbol>, emotion::kEmotionNames.size()> events_;
  std::array<std::uint64_t, emotion::kEmotionNames.size()> stirred_{};
};

}  // namespace townsfolk::sim
