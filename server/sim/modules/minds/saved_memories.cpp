#include "server/sim/modules/minds/saved_memories.h"

#include <cmath>
#include <limits>
#include <optional>

#include "server/sim/modules/minds/topics.h"

namespace townsfolk::sim {
namespace {

// `Message` is saved::Thought or saved::Memory.
template <typename Message>
void save_subject(const Town& town, memory::Subject subject, Message& out, SnapshotWriter& writer) {
  out.set_about(static_cast<saved::About>(subject.sort));
  out.set_subject(is_person_or_nobody(subject) ? subject.id
                                               : writer.name(subject_name(town, subject)));
}

// Gives nothing if the subject has lost its name.
template <typename Message>
std::optional<memory::Topic> load_topic(const world::MindRules& rules, const Message& in,
                                        const SnapshotReader& reader) {
  const auto named = [&](const auto& items, const auto& topic_of) {
    const std::optional<std::uint32_t> id = reader.find_in(items, in.subject());
    return id ? std::optional<memory::Topic>(topic_of(*id)) : std::nullopt;
  };
  reader.within<int>(in.about(), saved::ABOUT_NPC, saved::ABOUT_LESSON, "subject");
  switch (in.about()) {
    case saved::ABOUT_PLACE: {
      const PlaceId place = reader.place(in.subject());
      return place != world::kNoPlace ? std::optional(path_topic(place)) : std::nullopt;
    }
    case saved::ABOUT_STIMULUS:
      return named(rules.stimuli, stimulus_topic);
    case saved::ABOUT_INCIDENT:
      return named(rules.stimuli, [&](world::StimulusId id) {
        return incident_topic(id, {reader.finite(in.x(), "x"), reader.finite(in.z(), "z")});
      });
    case saved::ABOUT_ERRAND:
      return named(rules.errands, mission_topic);
    case saved::ABOUT_LESSON:
      return named(rules.lessons, lesson_topic);
    default:
      return person_topic({static_cast<std::uint8_t>(in.about()), in.subject()});
  }
}

void save_content(const Mind& mind, const memory::MemoryCell& cell, saved::Memory& out,
                  SnapshotWriter& writer) {
  if (cell.kind == memory::Kind::kEntity) {
    out.set_regard(content_of<Acquaintance>(mind, cell).regard);
    if (cell.subject_sort != kAboutPlayer) return;
    out.set_words(std::string(words_in(mind.long_term.content(cell))));
  } else if (cell.kind == memory::Kind::kMission) {
    const auto mission = content_of<Mission>(mind, cell);
    out.set_place(writer.place(mission.place));
    out.set_ticks_left(mission.ticks_left);
  } else if (cell.kind != memory::Kind::kRule) {
    const auto report = content_of<Report>(mind, cell);
    out.set_x(report.x);
    out.set_z(report.z);
    out.set_happened_s(report.happened_s);
    out.set_culprit(report.culprit);
    out.set_first_strength(static_cast<float>(report.first_strength) / UINT16_MAX);
    out.set_tellings(report.tellings);
    out.set_shunned_until_s(report.shunned_until_s());
  }
}

Report load_report(const saved::Memory& in, const SnapshotReader& reader) {
  const float first_strength = reader.within(in.first_strength(), 0, 1, "first strength");
  Report report{reader.finite(in.x(), "x"),
                reader.finite(in.z(), "z"),
                reader.within(in.happened_s(), 0, std::numeric_limits<float>::max(), "time"),
                in.about() == saved::ABOUT_INCIDENT ? in.culprit() : proto::kNoAvatar,
                static_cast<std::uint16_t>(std::lround(first_strength * UINT16_MAX)),
                static_cast<std::uint8_t>(reader.within(in.tellings(), 0, UINT8_MAX, "tellings"))};
  reader.require(in.shunned_until_s() >= 0, "end of shunning");
  report.shun_until(in.shunned_until_s());
  return report;
}

memory::Content load_content(memory::Kind kind, const saved::Memory& in,
                             const SnapshotReader& reader) {
  if (kind == memory::Kind::kEntity)
    return person_content(reader.within(in.regard(), -1, 1, "regard"), in.words());
  memory::Content content;
  const auto fill = [&](const auto& value) {
    content.size = sizeof(value);
    std::ranges::copy(bytes_of(value), content.bytes.begin());
  };
  if (kind == memory::Kind::kMission) {
    fill(Mission{reader.place(in.place()),
                 reader.within(in.ticks_left(), 0, INT32_MAX, "length of errand")});
  } else if (kind != memory::Kind::kRule) {
    fill(load_report(in, reader));
  }
  return content;
}

void save_thoughts(const Town& town, const Mind& mind, saved::Mind& out, SnapshotWriter& writer) {
  for (const memory::WorkingMemory::Item& item : mind.working.items()) {
    saved::Thought& thought = *out.add_thoughts();
    const memory::Subject subject = item.topic().subject;
    save_subject(town, subject, thought, writer);
    if (subject.sort == kAboutIncident) {
      thought.set_x(position_of_incident(subject).x);
      thought.set_z(position_of_incident(subject).y);
    }
    thought.set_short_term(item.stage == memory::Stage::kShort);
    thought.set_since_tick(item.since_tick);
    thought.set_last_tick(item.last_tick);
    thought.set_count(item.count);
  }
}

void load_thoughts(const MindPool& pool, Mind& mind, const saved::Mind& in,
                   const SnapshotReader& reader) {
  for (const saved::Thought& thought : in.thoughts()) {
    const std::optional<memory::Topic> topic = load_topic(pool.rules, thought, reader);
    if (!topic) continue;
    mind.working.add(
        {.subject_id = topic->subject.id,
         .since_tick = thought.since_tick(),
         .last_tick = thought.last_tick(),
         .subject_sort = topic->subject.sort,
         .kind = topic->kind,
         .count = static_cast<std::uint8_t>(reader.within(thought.count(), 0, UINT8_MAX, "count")),
         .stage = thought.short_term() ? memory::Stage::kShort : memory::Stage::kInstant});
  }
}

}  // namespace

void save_person(memory::Subject who, saved::Person& out) {
  out.set_about(static_cast<saved::About>(who.sort));
  out.set_id(who.id);
}

memory::Subject load_person(const saved::Person& in, const SnapshotReader& reader) {
  reader.within<int>(in.about(), saved::ABOUT_NOBODY, saved::ABOUT_PLAYER, "kind of person");
  return {static_cast<std::uint8_t>(in.about()), in.id()};
}

void save_memories(const Town& town, const Mind& mind, saved::Mind& out, SnapshotWriter& writer) {
  save_thoughts(town, mind, out, writer);
  for (const memory::MemoryCell& cell : mind.long_term.all()) {
    saved::Memory& one = *out.add_memories();
    save_subject(town, cell.topic().subject, one, writer);
    one.set_id(cell.id);
    one.set_created_s(cell.created_s);
    one.set_recalled_after_s(cell.recalled_after_s);
    one.set_strength(cell.strength);
    one.set_rate_per_s(cell.rate);
    one.set_recalls(cell.recalls);
    one.set_base(cell.address.base_id);
    one.set_package(cell.address.package_id);
    save_content(mind, cell, one, writer);
  }
  out.set_last_memory_id(mind.long_term.last_id());
  out.set_last_group_id(mind.long_term.last_branch_id());
}

void load_memories(const MindPool& pool, Mind& mind, const saved::Mind& in,
                   const SnapshotReader& reader) {
  const memory::StoreRules& store = pool.character(mind).store;
  const double now_s = pool.town.elapsed_game_s();
  load_thoughts(pool, mind, in, reader);
  mind.long_term.begin_restore(std::min<std::size_t>(in.memories_size(), store.cells_max),
                               reader.within(in.last_memory_id(), 0, INT32_MAX, "id of a memory"),
                               reader.within(in.last_group_id(), 0, INT32_MAX, "id of a package"));
  for (const saved::Memory& one : in.memories()) {
    reader.require(one.about() != saved::ABOUT_STIMULUS, "subject");
    const std::optional<memory::Topic> topic = load_topic(pool.rules, one, reader);
    if (!topic) continue;
    const memory::MemoryCell cell{
        .subject_id = topic->subject.id,
        .subject_sort = topic->subject.sort,
        .kind = topic->kind,
        .recalls =
            static_cast<std::uint16_t>(reader.within(one.recalls(), 0, UINT16_MAX, "recalls")),
        .id = reader.within(one.id(), 1, INT32_MAX, "id of a memory"),
        .created_s = reader.finite(one.created_s(), "time"),
        .recalled_after_s = reader.finite(one.recalled_after_s(), "time of recall"),
        .strength = reader.within(one.strength(), 0, 1, "strength"),
        .rate = reader.within(one.rate_per_s(), 0, std::numeric_limits<float>::max(), "rate"),
        .address = {one.base(), one.package()}};
    mind.long_term.restore(cell, load_content(topic->kind, one, reader).span(), now_s, store);
  }
}

}  // namespace townsfolk::sim
