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
#include "server/world/world.h"

namespace townsfolk::world {

// Indexes into the lists of MindRules.
using StimulusId = std::uint8_t;
using ErrandId = std::uint8_t;
using LessonId = std::uint8_t;
inline constexpr std::size_t kMindNamesMax = 250;

// The built-in stimuli that the town causes by itself. They are the first in defaults.yaml.
enum BuiltinStimulus : StimulusId {
  kGreetingStimulus,
  kTalkStimulus,
  kGiftStimulus,
  kPanicStimulus,
  kFoeStimulus
};

enum MindFaculty : std::uint8_t { kSenses, kMotives, kEmotion, kConversation, kMemory, kSway };
inline constexpr std::array<std::string_view, 6> kMindFacultyNames = {
    "senses", "motives", "emotion", "conversation", "memory", "sway"};

// Something for which an NPC leaves its row.
struct Errand {
  std::string name;
  // If left out, it is done where the NPC stands.
  std::optional<DestinationId> go;
  std::optional<behaviour::Invocation> activity;
  std::uint32_t ticks = 10 * proto::kTicksPerSecond;
  float pace = 1;
};

struct MotiveRule {
  emotion::Drive drive;
  // At this level it sends the NPC on the errand.
  float urge = 0.8F;
  std::optional<ErrandId> errand;
  std::vector<proto::NameId> satisfying_activities;
};

struct EmotionRule {
  emotion::AppraisalRule appraisal;
  // From the faintest to the strongest, as indexes into World::expressions.
  std::vector<proto::NameId> expressions;
  // It is felt only by one who has this emotion, which it ends.
  std::optional<emotion::Emotion> resolves;
  std::optional<ErrandId> reaction;
  float reaction_above = 0.3F;
};

struct StimulusRule {
  std::string name;
  bool visible = true;
  float loudness = 1;
  std::uint32_t ticks = 0;
  emotion::Motive motive = emotion::kSafety;
  // Added to the motive of each who perceives it.
  float raises = 0;
  emotion::Situation situation;
  // Whether it is remembered as a scene, and passed on.
  bool news = true;
};

// A stimulus that the calendar brings.
struct Occasion {
  StimulusId stimulus = 0;
  DestinationId place = 0;
  schedule::Timetable times;
};

// "When this, do that", which an NPC learns when it sees `taught_by` follow the cue.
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
  // It attends to people only this near.
  float attention_m = 8;
  emotion::Personality personality;
  float personality_spread = 0.1F;
  std::array<MotiveRule, emotion::kMotiveCount> motives;
  memory::StoreRules store;
  float forgetfulness = 1;  // α, for one of average conscientiousness.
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
  // What a telling keeps of a memory's strength, and for how long something is worth telling.
  float fidelity = 0;
  float news_for_s = 0;
};

struct MemoryRules {
  memory::StageRules stages;
  std::array<float, memory::kKindNames.size()> rates_per_h{};  // β
  // The fear that makes a place shunned, and how far round it.
  float shun_above = 0;
  float shun_m = 0;
  // The regard below which a player is avoided.
  float avoid_below = 0;
};

struct MindRules {
  // By role. Nothing for a role that has no mind.
  std::vector<std::optional<Character>> characters;
  std::uint32_t glance_ticks = 0;
  std::array<EmotionRule, emotion::kEmotionNames.size()> emotions;
  // The share of an NPC's fear that those who see it may catch, and the least that shows.
  float contagion = 0;
  float contagious_above = 0;
  emotion::TraitWeights show_traits{};
  std::vector<StimulusRule> stimuli;
  std::vector<Occasion> occasions;
  std::vector<Errand> errands;
  std::vector<Lesson> lessons;
  Clouds clouds;
  ConversationRules conversation;
  MemoryRules memory;
  // What one does who keeps away from its row's place and has no other to go to.
  behaviour::Invocation waiting_activity;
};

// The index of the entry that has this name.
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
