// The minds of version 1, with their errands, conversations and stimuli.
#include <algorithm>
#include <map>

#include "server/sim/format_1/memories.h"
#include "server/sim/format_1/parts.h"
#include "server/world/rules/mind_rules.h"

namespace townsfolk::sim::format_1 {
namespace {

std::optional<saved::Person> read_person(Decoder& in) {
  saved::Person out;
  out.set_about(static_cast<saved::About>(in.within<std::uint8_t>(0, 2, "a person")));
  out.set_id(in.read<std::uint32_t>());
  return out.about() == saved::ABOUT_NOBODY ? std::nullopt : std::optional(out);
}

std::uint32_t read_errand_name(Decoder& in) {
  return in.writer.name(in.one_of<std::uint8_t>(in.names.errands, "an errand"));
}

void read_emotions(Decoder& in, saved::Mind& mind) {
  for (int left = in.within<std::uint8_t>(0, 6, "the number of emotions"); left > 0; --left) {
    saved::Mind::Emotion& emotion = *mind.add_emotions();
    emotion.set_name(in.writer.name(in.one_of<std::uint8_t>(kEmotions, "an emotion")));
    emotion.set_peak(in.read<float>());
    emotion.set_half_life_ticks(in.read<float>());
    emotion.set_peak_tick(in.read<std::uint32_t>());
  }
}

// saved::Mind lists the five motives and the five traits in the order of version 1.
void migrate_mind(Decoder& in, const StoredNpc& npc) {
  saved::Mind out;
  out.set_role(in.writer.name(in.world.roles[npc.group->role]));
  out.set_entry(npc.group->entry);
  out.set_activity(in.activity());
  in.skip<std::uint8_t[2], std::uint16_t>();  // Its face, which the core's part has too.
  out.set_expression(in.expression());
  out.set_sway(in.read<float>());
  if (const auto company = read_person(in)) *out.mutable_company() = *company;
  out.set_next_talk_tick(in.tick());
  out.set_motives_at_s(in.read<double>());
  for (int motive = 0; motive < 5; ++motive) out.add_motives(in.read<float>());
  for (int trait = 0; trait < 5; ++trait) out.add_traits(in.read<float>());
  out.set_stimulus_x(in.read<float>());
  out.set_stimulus_z(in.read<float>());
  read_emotions(in, out);
  read_thoughts(in, out);
  read_memories(in, out);
  in.writer.add_npc(npc.id, out);
}

// Gives whether each slot has a mind.
std::vector<bool> read_owners_of_minds(Decoder& in, StoredTown& town) {
  std::vector<bool> has_mind(town.index_of_slot.size());
  const std::uint32_t minds = in.count();
  for (std::uint32_t mind = 0; mind < minds; ++mind) {
    const auto slot = in.read<std::uint32_t>();
    if (slot == kNone) continue;
    Decoder::require(town.find(slot) != nullptr, "the owner of a mind");
    has_mind[slot] = true;
  }
  in.skip_list<std::uint32_t>();  // The free minds.
  for (std::uint32_t mind = 0; mind < minds; ++mind) {
    if (in.flag()) in.skip<glm::vec3>();  // Where it stands in the sentinel lists.
  }
  return has_mind;
}

// Version 1 took an NPC who waits away from a place as if for a conversation.
void migrate_avoidance(Decoder& in, StoredNpc& npc) {
  in.skip<std::uint32_t>();  // The last place that it found no fault with.
  const world::PlaceId avoided = in.place_or_none();
  in.skip<std::int64_t>();  // Its turn in its schedule.
  if (avoided == world::kNoPlace || !npc.has_detour("conversation")) return;
  npc.detour->kind = "avoidance";
  saved::Avoidance out;
  out.set_place(in.writer.place(avoided));
  in.writer.add_npc(npc.id, out);
}

// Causes have the numbers that they had in version 1.
void read_running_errand(Decoder& in, proto::Tick now, const StoredNpc& npc, saved::Errands& out) {
  using saved::Errands;
  Errands::Errand& errand = *out.add_running();
  errand.set_cause(static_cast<Errands::Cause>(in.within<std::uint8_t>(0, 4, "an errand's cause")));
  errand.set_name(read_errand_name(in));
  errand.set_place(in.writer.place(in.place_or_none()));
  errand.set_ticks(std::max(1U, in.read<std::uint32_t>()));
  errand.set_end_tick(in.tick());
  errand.set_intensity(in.read<float>());
  const bool runs =
      npc.has_detour(errand.cause() >= Errands::CAUSE_EMOTION ? "reaction" : "errand");
  if (runs || errand.end_tick() == 0) return;
  // Something has just taken the NPC from the errand, so the time that is left is remembered.
  errand.set_ticks(std::clamp<proto::Tick>(errand.end_tick() - now, 1, errand.ticks()));
  errand.set_end_tick(0);
}

void migrate_conversations(Decoder& in, StoredTown& town) {
  in.writer.begin_section("conversations", kSectionVersion);
  in.list([&] {
    const proto::NpcId npc = town.read_npc(in).id;
    saved::Conversation out;
    out.set_partner(town.read_npc(in).id);
    out.set_arrived(in.flag());
    out.set_end_tick(in.tick());
    in.writer.add_npc(npc, out);
  });
}

void migrate_stimuli(Decoder& in) {
  // When each stimulus with a set time comes next, which follows from the calendar.
  in.bytes(sizeof(std::int64_t) * (1 + in.world.minds->occasions.size()));
  saved::Stimuli out;
  in.list([&] {
    saved::Stimuli::Stimulus& live = *out.add_live();
    live.set_name(in.writer.name(in.one_of<std::uint8_t>(in.names.stimuli, "a stimulus")));
    SnapshotWriter::write(in.vec3(), *live.mutable_position());
    if (const auto actor = read_person(in)) *live.mutable_actor() = *actor;
    if (const auto target = read_person(in)) *live.mutable_target() = *target;
    live.set_share(in.read<float>());
    live.set_next_tick(in.tick());
    live.set_last_tick(in.tick());
    live.set_happened_s(in.read<float>());
    in.list([&] { live.add_perceivers(in.read<std::uint32_t>()); });
    in.list([&] { live.add_witnesses(in.read<std::uint32_t>()); });
  });
  in.writer.begin_section("stimuli", kSectionVersion);
  in.writer.add_town(out);
}

}  // namespace

void migrate_minds(Decoder& in, StoredTown& town) {
  const std::vector<bool> has_mind = read_owners_of_minds(in, town);
  in.writer.begin_section("avoidance", kSectionVersion);
  in.list([&] { migrate_avoidance(in, town.read_npc(in)); });
  std::map<proto::NpcId, saved::Errands> errands;
  in.list([&] {
    const StoredNpc& npc = town.read_npc(in);
    read_running_errand(in, town.tick, npc, errands[npc.id]);
  });
  migrate_conversations(in, town);
  migrate_stimuli(in);
  in.list([&] {
    const StoredNpc* npc = town.find(in.read<std::uint32_t>());
    const std::uint32_t asked = read_errand_name(in);
    if (npc != nullptr) errands[npc->id].add_asked(asked);
  });
  in.writer.begin_section("errands", kSectionVersion);
  for (const auto& [npc, out] : errands) in.writer.add_npc(npc, out);

  in.writer.begin_section("minds", kSectionVersion);
  for (std::uint32_t slot = 0; slot < has_mind.size(); ++slot) {
    if (has_mind[slot]) migrate_mind(in, *town.find(slot));
  }
}

void migrate_traveller_mind(Decoder& in, StoredTown& town) {
  StoredNpc& npc = town.npcs.at(0);
  if (!in.world.minds->characters[npc.group->role]) return;
  in.writer.begin_section("minds", kSectionVersion);
  migrate_mind(in, npc);
  in.writer.begin_section("avoidance", kSectionVersion);
  if (in.flag()) migrate_avoidance(in, npc);
  if (!in.flag()) return;
  saved::Errands out;
  read_running_errand(in, town.tick, npc, out);
  in.writer.begin_section("errands", kSectionVersion);
  in.writer.add_npc(npc.id, out);
}

}  // namespace townsfolk::sim::format_1
