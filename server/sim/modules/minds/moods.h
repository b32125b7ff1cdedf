#pragma once

#include <array>
#include <optional>

#include "server/sim/behaviour/behaviour_trees.h"
#include "server/sim/modules/minds/mind.h"

namespace townsfolk::sim {

// Gives the motive's level at that age of the town.
float motive_level(const world::Character& character, const Mind& mind, std::size_t motive,
                   double now_s);
// Brings the mind's stored motives up to that age of the town, at the character's rates.
void update_motives(const world::Character& character, Mind& mind, double now_s);

// The motives and emotions of NPCs, and what clients are shown of them. The const functions change
// only the mind that they are given, so they may run in parallel.
class Moods {
 public:
  using Felt = emotion::Feelings::Felt;

  // What a stimulus has made one NPC feel.
  struct Appraisal {
    // The intensity of the fear that it called for.
    float fear = 0;
    // The strongest emotion that rose, of those that call for a reaction.
    std::optional<Felt> reaction;
  };

  Moods(const MindPool& pool, BehaviourTrees& trees);

  float level(const Mind& mind, emotion::Motive motive) const;
  bool is_motivated(const Mind& mind, emotion::Motive motive) const;
  void shift(Mind& mind, emotion::Motive motive, float by) const;
  // Changes the motives as if the NPC ran that template for so long, in place of what it does.
  void count_as_done(Mind& mind, proto::NameId activity, proto::Tick ticks) const;
  // From now on, the motives change at the rates for what the NPC is doing now.
  void follow_activity(Mind& mind) const;
  // Gives the highest motive that has an errand and has reached its urge, now or so many ticks on.
  std::optional<emotion::Motive> urge(const Mind& mind, proto::Tick ticks_ahead = 0) const;

  // Raises the emotions that the situation calls for. `share` scales their intensities.
  Appraisal appraise(Mind& mind, const world::StimulusRule& stimulus,
                     const emotion::Situation& situation, float distance_m, float share = 1);
  // Call it once a glance. It ends an expression that a tree chose, if the expression is one of an
  // emotion's own and that emotion has fallen below its level since the last glance.
  void end_faded_expression(Mind& mind) const;
  // Gives what clients would be shown now.
  proto::Feeling face_of(const Mind& mind) const;
  // Whether the face has changed enough for clients to be told again.
  bool is_shown_stale(const Mind& mind) const;
  void show(Mind& mind);

  std::uint64_t begun_count(emotion::Emotion emotion) const { return begun_[emotion]; }

 private:
  // Whether the strongest emotion is the one last shown, at about the same intensity.
  bool is_as_shown(const Mind& mind, proto::Feeling face) const;
  void begin(const Mind& mind, Felt felt, const world::StimulusRule& stimulus);

  const MindPool& pool_;
  Town& town_;
  BehaviourTrees& trees_;
  // By emotion: the event of that name, if any tree listens for it.
  std::array<std::optional<behaviour::Symbol>, emotion::kEmotionNames.size()> events_;
  std::array<std::uint64_t, emotion::kEmotionNames.size()> begun_{};
};

}  // namespace townsfolk::sim
