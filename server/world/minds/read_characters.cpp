#include "server/world/minds/read_characters.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "server/world/keys/mind_keys.h"

namespace townsfolk::world {
namespace {

constexpr double kSenseMaxM = 100;
constexpr double kAttentionMaxM = 20;
// The longest memory fits into this many cells of the smallest size.
constexpr std::int64_t kCellsMin = 8;
constexpr std::int64_t kCellBytesMin = 8;
constexpr double kHourS = 3600;

void read_cloud(const MindReader& in, const YamlNode* node, variation::Cloud& cloud, double least,
                double most) {
  if (!in.read.is_map_of(node, "a cloud", kCloudKeys)) return;
  in.set(cloud.expected, node->find("expected"), least, most);
  in.set(cloud.spread, node->find("spread"), 0, most);
  in.set(cloud.blur, node->find("blur"), 0, most);
  in.set(cloud.least, node->find("least"), least, most);
  in.set(cloud.most, node->find("most"), least, most);
  if (cloud.expected < cloud.least || cloud.expected > cloud.most) {
    in.read.error(node->at, fmt::format("this cloud's expected value, {:g}, is not between its "
                                        "least, {:g}, and its most, {:g}; change one of them",
                                        cloud.expected, cloud.least, cloud.most));
  }
}

}  // namespace

void read_senses(const MindReader& in, const YamlNode* node, Character& character) {
  if (!in.read.is_map_of(node, "'senses'", kSensesKeys)) return;
  in.set(character.attention_m, node->find("attention"), 0, kAttentionMaxM);
  if (const YamlNode* eyes = node->find("sight"); in.read.is_map_of(eyes, "sight", kSightKeys)) {
    const auto set_angle = [&](float& angle_rad, std::string_view key, double least, double most) {
      if (const auto degrees = in.read.number(eyes->find(key), least, most)) {
        angle_rad = static_cast<float>(*degrees) * perception::kRadPerDegree;
      }
    };
    perception::Sight& sight = character.senses.sight;
    in.set(sight.range_m, eyes->find("range"), 0, kSenseMaxM);
    set_angle(sight.left_rad, "left", -180, 0);
    set_angle(sight.right_rad, "right", 0, 180);
    set_angle(sight.lower_rad, "lower", -90, 0);
    set_angle(sight.upper_rad, "upper", 0, 90);
  }
  if (const YamlNode* ears = node->find("hearing");
      in.read.is_map_of(ears, "hearing", kHearingKeys)) {
    perception::Hearing& hearing = character.senses.hearing;
    in.set(hearing.sideways_m, ears->find("sideways"), 0.1, kSenseMaxM);
    in.set(hearing.ahead_m, ears->find("ahead"), 0.1, kSenseMaxM);
    in.set(hearing.up_m, ears->find("up"), 0.1, kSenseMaxM);
  }
}

void read_motives(const MindReader& in, const YamlNode* node, Character& character) {
  if (!in.read.is_map_of(node, "'motives'", kMotivesKeys)) return;
  for (std::size_t index = 0; index < emotion::kMotiveCount; ++index) {
    const YamlNode* entry = node->find(emotion::kMotiveNames[index]);
    if (!in.read.is_map_of(entry, "a motive", kMotiveKeys)) {
      continue;
    }
    MotiveRule& rule = character.motives[index];
    in.set(rule.drive.start, entry->find("start"), 0, 1);
    in.set(rule.drive.least, entry->find("least"), 0, 1);
    // A `start` that is given is kept, even if it is below the default `least`.
    if (entry->find("least") == nullptr)
      rule.drive.least = std::min(rule.drive.least, rule.drive.start);
    if (entry->find("start") == nullptr)
      rule.drive.start = std::max(rule.drive.least, rule.drive.start);
    if (rule.drive.start < rule.drive.least) {
      in.read.error(entry->at,
                    "this motive's 'start' is below its 'least'; raise the one or lower the other");
    }
    in.set(rule.drive.rise_per_h, entry->find("rise"), -100, 100);
    in.set(rule.drive.relief_per_h, entry->find("relief"), 0, 100);
    in.set(rule.drive.threshold, entry->find("threshold"), 0, 1);
    in.set(rule.urge, entry->find("urge"), 0, 1);
    in.set_choice(rule.errand, entry->find("errand"), "errand", names_of(in.rules.errands));
    if (rule.errand && rule.urge <= rule.drive.least) {
      in.read.error(
          entry->at,
          "this motive never falls below its 'urge', so its errand would never end; raise "
          "'urge' above 'least'");
    }
    if (entry->find("satisfied_by") != nullptr) rule.satisfying_activities.clear();
    for (const YamlNode& name : YamlReader::one_or_more(entry->find("satisfied_by"))) {
      if (const auto tree = in.loading.template_named(&name))
        rule.satisfying_activities.push_back(activity_id(*tree));
    }
  }
}

void read_memory(const MindReader& in, const YamlNode* node, Character& common) {
  if (!in.read.is_map_of(node, "'memory'", kMemoryKeys)) {
    return;
  }
  const auto set_count = [&]<typename Count>(Count& count, std::string_view key, std::int64_t least,
                                             std::int64_t most) {
    count = static_cast<Count>(in.read.integer(node->find(key), least, most).value_or(count));
  };
  memory::StageRules& stages = in.rules.memory.stages;
  in.set_ticks(stages.attention_ticks, node->find("attention"), 0, 60);
  set_count(stages.activations, "activations", 1, 100);
  in.set_ticks(stages.rehearsal_ticks, node->find("rehearsal"), 0.5, kHourS);
  in.set_ticks(stages.instant_ticks, node->find("instant_slot"), 0.5, 60);
  in.set_ticks(stages.short_ticks, node->find("short_slot"), 1, kHourS);
  if (const YamlNode* rates = node->find("rates");
      in.read.is_map_of(rates, "'rates'", kForgettingRateKeys)) {
    for (std::size_t kind = 0; kind < memory::kKindNames.size(); ++kind) {
      in.set(in.rules.memory.rates_per_h[kind], rates->find(memory::kKindNames[kind]), 0, 1e7);
    }
  }
  memory::StoreRules& store = common.store;
  in.set(store.forgetting.exponent, node->find("exponent"), 0.05, 10);
  in.set(store.forgetting.step_up, node->find("step_up"), 0.001, 1);
  in.set(store.forgetting.threshold, node->find("threshold"), 0.02, 0.99);
  in.set(store.forgetting.slowing, node->find("slowing"), 1, 1000);
  in.set(store.forgetting.slowest, node->find("slowest"), 1, 1e6);
  set_count(store.cells_max, "cells", kCellsMin, memory::kCellsMax);
  set_count(store.cell_bytes, "cell_bytes", kCellBytesMin, memory::kCellBytesMax);
  set_count(store.capacities.package_cells, "package_cells", 1, UINT8_MAX);
  set_count(store.capacities.base_packages, "base_packages", 1, UINT8_MAX);
  in.set(in.rules.memory.shun_above, node->find("shun_above"), 0.05, 1);
  in.set(in.rules.memory.shun_m, node->find("shun_radius"), 0, kSenseMaxM);
  in.set(in.rules.memory.avoid_below, node->find("avoid_below"), -1, 0);
}

void read_character(const MindReader& in, const YamlNode& node, Character& character) {
  if (!in.read.is_map_of(&node, "a role's mind", kCharacterKeys)) {
    return;
  }
  if (const YamlNode* faculties = node.find("faculties")) {
    character.faculties.reset();
    for (const YamlNode& name : YamlReader::one_or_more(faculties)) {
      if (const auto faculty = in.one_of(&name, "faculty", kMindFacultyNames))
        character.faculties.set(*faculty);
    }
    if (character.has(kConversation) && !character.has(kSenses)) {
      in.read.error(faculties->at, "one who converses must see whom it meets; add 'senses'");
    }
  }
  in.set_traits(character.personality.traits, node.find("personality"), 0, 1);
  in.set(character.personality_spread, node.find("spread"), 0, 1);
  read_senses(in, node.find("senses"), character);
  read_motives(in, node.find("motives"), character);
  in.set(character.forgetfulness, node.find("forgetfulness"), 0, 1e4);
  character.store.cells_max = in.read.integer(node.find("cells"), kCellsMin, memory::kCellsMax)
                                  .value_or(character.store.cells_max);
  for (const auto& [key, lessons] :
       {std::pair("learns", &character.learns), std::pair("knows", &character.knows)}) {
    for (const YamlNode& name : YamlReader::one_or_more(node.find(key))) {
      if (const auto lesson = in.one_of(&name, "lesson", names_of(in.rules.lessons)))
        lessons->push_back(*lesson);
    }
    if (!lessons->empty() && !character.has(kMemory)) {
      in.read.error(node.find(key)->at,
                    "lessons are kept in memory; add 'memory' to the faculties");
    }
  }
  character.learns.insert(character.learns.end(), character.knows.begin(), character.knows.end());
}

void read_clouds(const MindReader& in, const YamlNode* node) {
  Clouds& clouds = in.rules.clouds;
  if (node != nullptr && node->is_scalar()) {
    clouds.on = in.read.flag(node).value_or(true);
  } else if (in.read.is_map_of(node, "'clouds'", kCloudsKeys)) {
    read_cloud(in, node->find("walk"), clouds.walk_degrees, -45, 45);
    in.set_ticks(clouds.walk_ticks, node->find("walk_every"), 1, 600);
    read_cloud(in, node->find("distance"), clouds.distance_m, 0.7, 10);
    read_cloud(in, node->find("facing"), clouds.facing_degrees, -90, 90);
  }
}

void read_conversation(const MindReader& in, const YamlNode* node) {
  if (!in.read.is_map_of(node, "'conversation'", kConversationKeys)) {
    return;
  }
  ConversationRules& rules = in.rules.conversation;
  std::optional<behaviour::Invocation> activity = rules.activity;
  in.set_activity(activity, *node);
  rules.activity = *activity;
  in.set(rules.chance, node->find("chance"), 0, 1);
  in.set_traits(rules.traits, node->find("traits"), -4, 4);
  in.set_ticks(rules.ticks, node->find("lasts"), 1, kHourS);
  in.set_ticks(rules.cooldown_ticks, node->find("cooldown"), 1, 24 * kHourS);
  in.set(rules.closer_m, node->find("closer"), 0, 10);
  in.set(rules.fidelity, node->find("fidelity"), 0, 0.99);
  rules.news_for_s = static_cast<float>(
      in.read.duration_s(node->find("news_for"), 0, 365 * 24 * kHourS).value_or(rules.news_for_s));
}

}  // namespace townsfolk::world
