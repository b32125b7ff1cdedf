#include "server/sim/modules/minds/mind_inspector.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

constexpr int kMemoriesShownMax = 100;

void describe_senses(const perception::Senses& senses, glm::vec2 facing,
                     v1::MindView::Senses& out) {
  out.set_heading_rad(std::atan2(facing.y, facing.x));
  out.set_sight_m(senses.sight.range_m);
  out.set_left_rad(senses.sight.left_rad);
  out.set_right_rad(senses.sight.right_rad);
  out.set_lower_rad(senses.sight.lower_rad);
  out.set_upper_rad(senses.sight.upper_rad);
  out.set_hearing_sideways_m(senses.hearing.sideways_m);
  out.set_hearing_ahead_m(senses.hearing.ahead_m);
  out.set_hearing_up_m(senses.hearing.up_m);
}

v1::MindView::Memory& add_memory(v1::MindView& view, memory::Kind kind, memory::Stage stage,
                                 std::string about) {
  v1::MindView::Memory& out = *view.add_memories();
  out.set_kind(std::string(memory::kKindNames[static_cast<std::size_t>(kind)]));
  out.set_stage(std::string(memory::kStageNames[static_cast<std::size_t>(stage)]));
  out.set_about(std::move(about));
  out.set_strength(1);
  return out;
}

}  // namespace

MindInspector::MindInspector(const MindPool& pool, const Memories& memories, const Moods& moods,
                             const Avoidance& avoidance)
    : pool_(pool), town_(pool.town), memories_(memories), moods_(moods), avoidance_(avoidance) {
  pool.town.hooks.explain.connect([this](proto::NpcId id, v1::Explanation& explanation) {
    const std::optional<Slot> npc = town_.roster.slot_of(id);
    if (const Mind* mind = npc ? pool_.find(*npc) : nullptr)
      explain(*mind, *explanation.mutable_mind());
  });
}

void MindInspector::describe_moods(const Mind& mind, v1::MindView& view) const {
  const auto fill = [](auto& out, std::string_view name, float level) {
    out.set_name(std::string(name));
    out.set_level(level);
  };
  for (std::size_t trait = 0; trait < emotion::kTraitNames.size(); ++trait) {
    fill(*view.add_personality(), emotion::kTraitNames[trait], mind.personality.traits[trait]);
  }
  for (std::size_t motive = 0; motive < emotion::kMotiveCount && pool_.has(mind, world::kMotives);
       ++motive) {
    const world::MotiveRule& rule = pool_.character(mind).motives[motive];
    v1::MindView::Motive& out = *view.add_motives();
    fill(out, emotion::kMotiveNames[motive],
         moods_.level(mind, static_cast<emotion::Motive>(motive)));
    out.set_threshold(rule.drive.threshold);
    if (rule.errand) out.set_urge(rule.urge);
  }
  for (std::size_t index = 0; index < emotion::kEmotionNames.size(); ++index) {
    const float intensity = mind.feelings.intensity(index, pool_.tick());
    if (intensity > 0) fill(*view.add_emotions(), emotion::kEmotionNames[index], intensity);
  }
  std::stable_sort(view.mutable_emotions()->begin(), view.mutable_emotions()->end(),
                   [](const auto& a, const auto& b) { return a.level() > b.level(); });
  view.set_expression(town_.world.expressions[moods_.face_of(mind).expression]);
}

std::string MindInspector::memory_in_words(const Mind& mind, const memory::MemoryCell& cell) const {
  std::string text = subject_name(town_, cell.topic().subject);
  if (cell.kind == memory::Kind::kEntity) {
    const float regard = content_of<Acquaintance>(mind, cell).regard;
    if (regard != 0) text += fmt::format(", regard {:+.2f}", regard);
    if (const std::string words = std::string(words_in(mind.long_term.content(cell)));
        !words.empty())
      text += ": " + world::quote(words);
  } else if (cell.kind == memory::Kind::kScene || cell.kind == memory::Kind::kPath) {
    const auto report = content_of<Report>(mind, cell);
    text = cell.kind == memory::Kind::kPath
               ? "no way to " + text
               : fmt::format("{} at {:.0f}, {:.0f}", text, report.x, report.z);
    if (report.culprit != proto::kNoAvatar) text += fmt::format(", by player {}", report.culprit);
    if (report.tellings > 0) text += fmt::format(", at telling {}", report.tellings);
    if (avoidance_.is_shunned(mind, cell)) text += ", shunned";
  }
  return text;
}

void MindInspector::describe_cell(const Mind& mind, const memory::MemoryCell& cell,
                                  v1::MindView& view) const {
  const double now_s = town_.elapsed_game_s();
  v1::MindView::Memory& out =
      add_memory(view, cell.kind, memory::Stage::kLong, memory_in_words(mind, cell));
  out.set_strength(memories_.strength(mind, cell));
  out.set_count(cell.recalls);
  out.set_tagged(cell.recalls > 0);
  out.set_cell_id(cell.id);
  out.set_age_s(static_cast<float>(now_s - cell.created_s));
  out.set_recalled_strength(cell.strength);
  out.set_since_recall_s(static_cast<float>(std::max(0.0, now_s - cell.trace().recalled_at)));
  out.set_rate_per_s(cell.rate);
  out.set_forgotten_in_s(static_cast<float>(
      pool_.character(mind).store.forgetting.forgotten_at(cell.trace()) - now_s));
  out.set_base_id(cell.address.base_id);
  out.set_package_id(cell.address.package_id);
}

void MindInspector::describe_memories(const Mind& mind, v1::MindView& view) const {
  const memory::StoreRules& store = pool_.character(mind).store;
  view.set_cells_used(mind.long_term.cells_used());
  view.set_cells_max(store.cells_max);
  view.set_forgetting_exponent(store.forgetting.exponent);
  view.set_forgotten_below(store.forgetting.threshold);
  for (const memory::Stage stage : {memory::Stage::kInstant, memory::Stage::kShort}) {
    for (const memory::WorkingMemory::Item& slot : mind.working.items()) {
      if (slot.stage != stage || !slot.is_held(pool_.tick(), pool_.rules.memory.stages)) continue;
      v1::MindView::Memory& out =
          add_memory(view, slot.kind, stage, subject_name(town_, slot.topic().subject));
      out.set_tagged(slot.count > 0);
      if (stage == memory::Stage::kShort) out.set_count(slot.count);
    }
  }
  std::vector<std::pair<float, const memory::MemoryCell*>> cells;
  for (const memory::MemoryCell& cell : mind.long_term.all()) {
    if (memories_.holds(mind, cell)) cells.emplace_back(memories_.strength(mind, cell), &cell);
  }
  std::ranges::sort(cells, {},
                    [](const auto& entry) { return std::pair(-entry.first, entry.second->id); });
  for (const auto& [strength, cell] : cells) {
    if (view.memories_size() < kMemoriesShownMax) describe_cell(mind, *cell, view);
  }
}

void MindInspector::explain(const Mind& mind, v1::MindView& view) const {
  const world::Character& character = pool_.character(mind);
  for (std::size_t faculty = 0; faculty < world::kMindFacultyNames.size(); ++faculty) {
    if (character.faculties[faculty])
      view.add_faculties(std::string(world::kMindFacultyNames[faculty]));
  }
  if (character.has(world::kSenses))
    describe_senses(character.senses, town_.crowd.facing(mind.npc), *view.mutable_senses());
  describe_moods(mind, view);
  if (character.has(world::kMemory)) describe_memories(mind, view);
}

}  // namespace townsfolk::sim
