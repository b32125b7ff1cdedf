#include "server/sim/modules/minds/mind_lifecycle.h"

#include <algorithm>
#include <functional>
#include <limits>

#include "server/sim/modules/minds/mind_saver.h"
#include "server/sim/modules/minds/saved_memories.h"

namespace townsfolk::sim {
namespace {

// Gives the rules of the NPC's role in the world before a reload, or null outside a reload.
const world::Character* previous_character(const saved::Mind& in, const SnapshotReader& reader) {
  const world::World* world = reader.previous_world;
  if (world == nullptr || !world->minds) return nullptr;
  const std::optional<std::uint32_t> role = reader.find_in(world->roles, in.role());
  if (!role || *role >= world->minds->characters.size()) return nullptr;
  const std::optional<world::Character>& character = world->minds->characters[*role];
  return character ? &*character : nullptr;
}

template <std::size_t Count>
std::array<float, Count> load_levels(const google::protobuf::RepeatedField<float>& in,
                                     const SnapshotReader& reader, std::string_view what) {
  reader.require(in.size() == Count, what);
  std::array<float, Count> levels{};
  for (std::size_t i = 0; i < Count; ++i) levels[i] = reader.within(in[i], 0, 1, what);
  return levels;
}

void load_emotions(Mind& mind, const saved::Mind& in, const SnapshotReader& reader) {
  for (const saved::Mind::Emotion& one : in.emotions()) {
    const auto emotion = reader.find_in(emotion::kEmotionNames, one.name());
    if (!emotion) continue;
    mind.feelings.raise(
        {static_cast<emotion::Emotion>(*emotion), reader.within(one.peak(), 0, 1, "intensity")},
        reader.within(one.half_life_ticks(), 1, std::numeric_limits<float>::max(), "half life"),
        one.peak_tick());
  }
}

}  // namespace

MindLifecycle::MindLifecycle(MindPool& pool, const Memories& memories, Moods& moods)
    : pool_(pool), town_(pool.town), memories_(memories), moods_(moods) {
  town_.sections.add("minds")
      .captured_npcs<saved::Mind>([this](Cut& cut) { return MindSaver(pool_, cut); },
                                  std::bind_front(&MindLifecycle::load, this))
      .exact_npcs([this](Slot npc, StateStream& in) { pool_.summary(npc).serialize_exact(in); })
      .recoverable([](const world::Recovery& lost) { return !lost.minds.empty(); });
}

void MindLifecycle::enter(Slot npc, Entry entry) {
  Mind* mind = pool_.edit_without_glance(npc);
  if (mind == nullptr && entry == Entry::kExactRestore) return;
  const bool is_new = mind == nullptr;
  if (is_new) mind = pool_.add(npc);
  if (is_new && mind != nullptr) {
    pool_.draw_personality(*mind);
    mind->activity = town_.entities.shown(npc).activity;
    for (const world::LessonId lesson : pool_.character(*mind).knows)
      memories_.memorize(*mind, lesson_topic(lesson));
  }
  const proto::Feeling shown = town_.entities.doing(npc).feeling;
  if (mind == nullptr) {
    // A reload has taken its mind away, so nothing else would end the emotion that it shows.
    if (shown.emotion != 0) town_.entities.set_feeling(npc, {});
    return;
  }
  mind->shown = shown;
  MindSummary& summary = pool_.summary(npc);
  summary.activity = mind->activity;
  for (const memory::MemoryCell& cell : mind->long_term.of_kind(memory::Kind::kEntity)) {
    if (content_of<Acquaintance>(*mind, cell).regard < pool_.rules.memory.avoid_below)
      pool_.note_foe(npc);
  }
  if (entry == Entry::kExactRestore) return;
  if (moods_.is_shown_stale(*mind)) moods_.show(*mind);
  if (summary.sway != 0) town_.crowd.deflect(npc, summary.sway);
}

// A new seed changes nobody's traits. A designer who changes a role's traits wants to see them.
void MindLifecycle::load_personality(Mind& mind, const saved::Mind& in,
                                     const SnapshotReader& reader,
                                     const world::Character* before) const {
  const world::Character& now = pool_.character(mind);
  mind.personality.traits = load_levels<emotion::kTraitNames.size()>(in.traits(), reader, "trait");
  if (before != nullptr && (before->personality.traits != now.personality.traits ||
                            before->personality_spread != now.personality_spread)) {
    pool_.draw_personality(mind);
  }
}

void MindLifecycle::load_motives(Mind& mind, const saved::Mind& in, const SnapshotReader& reader,
                                 const world::Character* before) const {
  const world::Character& now = pool_.character(mind);
  const auto starts = mind.motives;
  mind.motives = load_levels<emotion::kMotiveCount>(in.motives(), reader, "motive");
  mind.motives_at_s = reader.within(in.motives_at_s(), 0, town_.elapsed_game_s(), "motives' time");
  if (before != nullptr) {
    // Until the reload, the motives changed at the old rates.
    const auto tree = reader.find_in(reader.previous_world->templates, in.activity());
    mind.activity = tree ? world::activity_id(*tree) : 0;
    update_motives(*before, mind, town_.elapsed_game_s());
  }
  mind.activity = reader.activity(in.activity());
  for (std::size_t i = 0; i < emotion::kMotiveCount; ++i) {
    mind.motives[i] =
        now.has(world::kMotives) ? now.motives[i].drive.shifted(mind.motives[i], 0) : starts[i];
  }
}

// A lesson that the role knew before stays forgotten if the NPC has forgotten it.
void MindLifecycle::teach_new_lessons(Mind& mind, const world::MindRules& old_rules,
                                      const world::Character& before) const {
  for (const world::LessonId lesson : pool_.character(mind).knows) {
    const auto old = world::find_named(old_rules.lessons, pool_.rules.lessons[lesson].name);
    if (!old || std::ranges::count(before.knows, *old) == 0)
      memories_.memorize(mind, lesson_topic(lesson));
  }
}

void MindLifecycle::load(Slot npc, const saved::Mind& in, const SnapshotReader& reader) {
  constexpr float kFarM = 1e9F;
  if (reader.recovery != nullptr && !reader.recovery->minds.contains(in.entry())) return;
  Mind* mind = pool_.add(npc);
  if (mind == nullptr) return;
  const world::Character& character = pool_.character(*mind);
  const world::Character* before = previous_character(in, reader);
  load_personality(*mind, in, reader, before);
  load_motives(*mind, in, reader, before);
  if (character.has(world::kEmotion)) load_emotions(*mind, in, reader);
  mind->expression = reader.find_in(town_.world.expressions, in.expression()).value_or(0);
  mind->stimulus_position = {reader.within(in.stimulus_x(), -kFarM, kFarM, "x"),
                             reader.within(in.stimulus_z(), -kFarM, kFarM, "z")};
  if (character.has(world::kSway))
    pool_.summary(npc).sway = reader.within(in.sway(), -2, 2, "sway");
  mind->company = load_person(in.company(), reader);
  mind->next_talk_tick = reader.tick(in.next_talk_tick());
  mind->next_urge_tick = reader.tick(in.next_urge_tick());
  if (character.has(world::kMemory)) load_memories(pool_, *mind, in, reader);
  if (before != nullptr) teach_new_lessons(*mind, *reader.previous_world->minds, *before);
}

}  // namespace townsfolk::sim
