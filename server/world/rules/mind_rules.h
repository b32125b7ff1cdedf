#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cognition/emotion/appraisal.h"
#include "cognition/emotion/motives.h"
#include "cognition/memory/long_term_memory.h"
#include "cognition/memory/working_memory.h"
#include "cognition/perception/senses.h"
#include "cognition/variation/cloud.h"
#include "server/world/rules/world.h"

namespace townsfolk::world {

// An index into MindRules::stimuli.
using StimulusId = std::uint8_t;
// An index into MindRules::errands.
using ErrandId = std::uint8_t;
// An index into MindRules::lessons.
using LessonId = std::uint8_t;
inline constexpr std::size_t kMindNamesMax = 250;

// The stimuli that the town causes by itself.
struct BuiltInStimuli {
  StimulusId greeting = 0;
  StimulusId talk = 0;
  StimulusId gift = 0;
  // An NPC is seen in fear.
  StimulusId panic = 0;
  // A player is seen whom the NPC remembers as harmful.
  StimulusId foe = 0;
};

enum MindFaculty : std::uint8_t { kSenses, kMotives, kEmotion, kConversation, kMemory, kSway };
inline constexpr std::array<std::string_view, 6> kMindFacultyNames = {
    "senses", "motives", "emotion", "conversation", "memory", "sway"};

// Something for which an NPC leaves its row.
struct Errand {
  std::string name;
  // If this is left out, the errand is done where the NPC stands.
  std::optional<DestinationId> go;
  std::optional<behaviour::Invocation> activity;
  std::uint32_t ticks = 10 * proto::kTicksPerSecond;
  float pace = 1;
  // How long an NPC waits for room at the place before it gives up.
  std::uint32_t wait_ticks = 120 * proto::kTicksPerSecond;
};

struct MotiveRule {
  emotion::Drive drive;
  // At this level the motive sends the NPC on the errand.
  float urge = 0.8F;
  std::optional<ErrandId> errand;
  std::vector<proto::NameId> satisfying_activities;
};

struct EmotionRule {
  emotion::AppraisalRule appraisal;
  // Indices into World::expressions, from the weakest intensity to the strongest.
  std::vector<proto::NameId> expressions;
  // Only an NPC that has this other emotion can feel it, and the other emotion then ends.
  std::optional<emotion::Emotion> resolves;
  std::optional<ErrandId> reaction;
  float reaction_above = 0.3F;
  // Whether the reaction takes an NPC from a row that is not interruptible.
  bool reacts_on_any_row = false;
};

struct StimulusRule {
  std::string name;
  bool visible = true;
  float loudness = 1;
  std::uint32_t ticks = 0;
  emotion::Motive motive = emotion::kSafety;
  // This is added to the motive of each NPC that perceives the stimulus.
  float raises = 0;
  emotion::Situation situation;
  // Whether it is remembered as a scene, and passed on.
  bool news = true;
};

// A stimulus that happens at set times: one entry of `happens`.
struct Occasion {
  StimulusId stimulus = 0;
  DestinationId place = 0;
  schedule::Timetable times;
};

// A rule to run the errand when the cue is perceived. An NPC learns it when `taught_by` follows the
// cue.
struct Lesson {
  std::string name;
  StimulusId cue = 0;
  std::optional<StimulusId> taught_by;
  ErrandId errand = 0;
};

// What the NPCs of one role have in common.
struct Character {
  std::bitset<kMindFacultyNames.size()> faculties;
  perception::Senses senses;
  // An NPC attends to people only within this distance.
  float attention_m = 8;
  emotion::Personality personality;
  float personality_spread = 0.1F;
  std::array<MotiveRule, emotion::kMotiveCount> motives;
  memory::StoreRules store;
  // α, for an NPC of average conscientiousness.
  float forgetfulness = 1;
  std::vector<LessonId> learns;
  std::vector<LessonId> knows;

  bool has(MindFaculty faculty) const { return faculties[faculty]; }
};

struct Clouds {
  // With the clouds off, each gives its expected value.
  bool on = true;
  variation::Cloud walk_degrees;
  variation::Cloud distance_m;
  variation::Cloud facing_degrees;
  std::uint32_t walk_ticks = 0;
};

struct ConversationRules {
  behaviour::Invocation activity;
  float chance = 0;
  emotion::TraitWeights traits{};
  std::uint32_t ticks = 0;
  std::uint32_t cooldown_ticks = 0;
  // How much nearer two would stand who knew each other perfectly.
  float closer_m = 0;
  // The share of a memory's strength that one telling keeps.
  float fidelity = 0;
  // How long after it happened something is still told.
  float news_for_s = 0;
};

struct MemoryRules {
  memory::StageRules stages;
  // β, by memory::Kind.
  std::array<float, memory::kKindNames.size()> rates_per_h{};
  // The least fear that makes an NPC avoid the spot.
  float shun_above = 0;
  // Places within this distance of the spot are avoided.
  float shun_m = 0;
  // The regard below which a player is avoided.
  float avoid_below = 0;
};

struct MindRules {
  // By role. It is empty for a role that has no mind.
  std::vector<std::optional<Character>> characters;
  std::uint32_t glance_ticks = 0;
  std::array<EmotionRule, emotion::kEmotionNames.size()> emotions;
  // The share of an NPC's fear that those who see it may catch.
  float contagion = 0;
  // The least fear that others can see.
  float contagious_above = 0;
  emotion::TraitWeights show_traits{};
  std::vector<StimulusRule> stimuli;
  BuiltInStimuli built_in;
  std::vector<Occasion> occasions;
  std::vector<Errand> errands;
  std::vector<Lesson> lessons;
  Clouds clouds;
  ConversationRules conversation;
  MemoryRules memory;
  // What an NPC does that avoids the place of its row, and has no other to go to.
  behaviour::Invocation waiting_activity;
};

// Gives the index of the entry that has this name.
template <typename Entry>
std::optional<std::uint8_t> find_named(const std::vector<Entry>& entries, std::string_view name) {
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (entries[index].name == name) return static_cast<std::uint8_t>(index);
  }
  return std::nullopt;
}

template <typename Entry>
std::vector<std::string_view> names_of(const std::vector<Entry>& entries) {
  std::vector<std::string_view> names;
  names.reserve(entries.size());
  for (const Entry& entry : entries) names.emplace_back(entry.name);
  return names;
}

}  // namespace townsfolk::world
