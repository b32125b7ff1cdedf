#include "server/sim/modules/minds/mind_saver.h"

#include "server/sim/modules/minds/moods.h"
#include "server/sim/modules/minds/saved_memories.h"

namespace townsfolk::sim {

MindSaver::MindSaver(MindPool& pool, Cut& cut)
    : town_(pool.town),
      minds_(pool.capture(cut)),
      roster_(cut.copy(pool.town.roster)),
      tick_(pool.tick()),
      now_s_(pool.town.elapsed_game_s()) {}

bool MindSaver::operator()(Slot npc, saved::Mind& out, NpcOutput& more) {
  MindSummary summary = minds_.summaries[npc];
  if (more.exact != nullptr) summary.serialize_exact(*more.exact);
  if (!summary.exists) return false;
  const Mind& mind = minds_.minds.take(npc);
  out.set_entry(roster_.group_of(npc).entry);
  out.set_sway(summary.sway);
  save(mind, out, more.writer);
  if (more.record != nullptr) describe(mind, *more.record);
  return true;
}

void MindSaver::save(const Mind& mind, saved::Mind& out, SnapshotWriter& writer) const {
  out.set_role(writer.name(town_.world.roles[mind.role]));
  out.mutable_traits()->Add(mind.personality.traits.begin(), mind.personality.traits.end());
  out.mutable_motives()->Add(mind.motives.begin(), mind.motives.end());
  out.set_motives_at_s(mind.motives_at_s);
  out.set_activity(writer.activity(mind.activity));
  for (const emotion::Feelings::Entry& entry : mind.feelings.entries()) {
    saved::Mind::Emotion& one = *out.add_emotions();
    one.set_name(writer.name(emotion::kEmotionNames[entry.emotion]));
    one.set_peak(entry.peak);
    one.set_peak_tick(entry.peak_tick);
    one.set_half_life_ticks(entry.half_life_ticks);
  }
  out.set_expression(writer.name(town_.world.expressions[mind.expression]));
  out.set_stimulus_x(mind.stimulus_position.x);
  out.set_stimulus_z(mind.stimulus_position.y);
  if (mind.company.sort != 0) save_person(mind.company, *out.mutable_company());
  out.set_next_talk_tick(mind.next_talk_tick);
  out.set_next_urge_tick(mind.next_urge_tick);
  save_memories(town_, mind, out, writer);
}

void MindSaver::describe(const Mind& mind, NpcRecord& record) const {
  const world::Character& character = *town_.world.minds->characters[mind.role];
  const auto add = [&](std::string_view kind, std::string_view name, double value) {
    record.attributes.push_back({kind, name, value});
  };
  for (std::size_t trait = 0; trait < emotion::kTraitNames.size(); ++trait)
    add("trait", emotion::kTraitNames[trait], mind.personality.traits[trait]);
  for (std::size_t motive = 0; motive < emotion::kMotiveCount && character.has(world::kMotives);
       ++motive) {
    add("motive", emotion::kMotiveNames[motive], motive_level(character, mind, motive, now_s_));
  }
  for (std::size_t index = 0; index < emotion::kEmotionNames.size() && !mind.feelings.empty();
       ++index) {
    const float intensity = mind.feelings.intensity(index, tick_);
    if (intensity > 0) add("emotion", emotion::kEmotionNames[index], intensity);
  }
}

}  // namespace townsfolk::sim
