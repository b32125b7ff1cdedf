#include "server/sim/values/attributes.h"

#include <algorithm>

#include "cognition/behaviour/code.h"
#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"
#include "server/sim/town/value_text.h"
#include "server/world/rules/goal_rules.h"

namespace townsfolk::sim {
namespace {

// Lists and structs are left out.
void describe_attributes(const behaviour::Program& program, const std::byte* attributes,
                         NpcRecord& record) {
  behaviour::ValueArena arena;
  for (const auto& [name, slot] : program.code().attributes) {
    const behaviour::Value value = behaviour::read_slot(slot, attributes + slot.offset, arena);
    if (value.is_number()) record.attributes.push_back({"tree", name, value.number()});
    if (value.kind == behaviour::Value::Kind::kText) {
      record.attributes.push_back({"tree", name, std::string_view(program.texts()[value.text()])});
    }
  }
}

bool is_among(const behaviour::VariableLayout& slot, std::span<const world::StartValue> starts) {
  return std::ranges::any_of(starts,
                             [&](const auto& start) { return start.slot.offset == slot.offset; });
}

std::string text_of(const world::World& world, const behaviour::VariableLayout& slot,
                    const std::byte* attributes) {
  behaviour::ValueArena arena;
  return value_text(world.program, read_slot(slot, attributes + slot.offset, arena));
}

}  // namespace

Attributes::Attributes(Town& town)
    : town_(town),
      initial_(town.world.program.initial_attributes()),
      own_(initial_.size() * town.entities.slot_count()) {
  for (std::uint32_t index = 0; index < town.roster.slot_count(); ++index) reset(Slot(index));
  add_section();
  list_watched();
  // The module of goals draws the attributes that have a range too, but only after the first rows
  // have been chosen.
  const bool has_conditions = !town.world.program.code().conditions.empty();
  if (!std::ranges::all_of(town.world.starts, &std::vector<world::StartValue>::empty) ||
      (town.world.goals && (has_conditions || has_watched()))) {
    town.hooks.admitted.connect(std::bind_front(&Attributes::draw_start_values, this));
  }
  if (!has_watched()) return;
  town.hooks.entered.connect([this](std::span<const Slot> npcs, Entry /*entry*/) {
    for (const Slot npc : npcs) remember_watched(npc);
  });
}

void Attributes::add_section() {
  Town& town = town_;
  town.sections.add("attributes")
      .town<saved::SharedAttributes>(std::bind_front(&TownValues::save, &town.values),
                                     std::bind_front(&TownValues::load, &town.values))
      .captured_npcs<saved::Attributes>(
          [this, &program = town.world.program](Cut& cut) {
            return [&program, captured = capture(cut)](Slot npc, saved::Attributes& out,
                                                       NpcOutput& more) {
              const std::byte* values = captured.of(npc);
              if (more.record != nullptr) describe_attributes(program, values, *more.record);
              more.writer.write_attributes(values, *out.mutable_values());
              return !out.values().empty();
            };
          },
          std::bind_front(&Attributes::load, this))
      .recoverable([](const world::Recovery& lost) { return !lost.attributes.empty(); });
}

// A value that is still the NPC's first one follows an edit of `start`, or of a table's cell.
void Attributes::load(Slot npc, const saved::Attributes& in, const SnapshotReader& reader) {
  const world::World& world = town_.world;
  const world::World* old = reader.recovery == nullptr ? reader.previous_world : nullptr;
  const proto::NpcId id = town_.roster.id_of(npc);
  if (old == nullptr || id >= old->npc_count()) return reader.read_attributes(in.values(), of(npc));
  const auto& starts = world.starts[town_.roster.group_of(npc).entry];
  const auto& old_starts = old->starts[old->group_of(id).entry];
  if (starts.empty() && old_starts.empty()) return reader.read_attributes(in.values(), of(npc));

  const std::vector<std::byte> first(of(npc), of(npc) + initial_.size());
  reader.read_attributes(in.values(), of(npc));
  std::vector<std::byte> old_first = old->program.code().initial_attributes;
  for (const world::StartValue& start : old_starts) start.draw(old->seed, id, old_first.data());
  for (const auto& [name, slot] : world.program.code().attributes) {
    const std::byte* fresh = &first[slot.offset];
    if (std::equal(fresh, fresh + slot.bytes(), of(npc) + slot.offset)) continue;
    const auto old_slot = old->program.code().attributes.find(name);
    if (old_slot == old->program.code().attributes.end()) continue;
    if (!is_among(slot, starts) && !is_among(old_slot->second, old_starts)) continue;
    if (text_of(world, slot, of(npc)) == text_of(*old, old_slot->second, old_first.data())) {
      std::copy_n(fresh, slot.bytes(), of(npc) + slot.offset);
    }
  }
}

void Attributes::reset(Slot npc) { std::ranges::copy(initial_, of(npc)); }

void Attributes::draw_start_values(Slot npc) {
  const world::World& world = town_.world;
  const std::uint32_t entry = town_.roster.group_of(npc).entry;
  const proto::NpcId id = town_.roster.id_of(npc);
  for (const world::StartValue& start : world.starts[entry]) start.draw(world.seed, id, of(npc));
  if (!world.goals) return;
  const learning::Amounts amounts = world.goals->draw_start(world.seed, entry, id);
  for (std::size_t i = 0; i < world.goals->rules.attributes.size(); ++i) {
    world.program.write_attribute(of(npc), world.goals->rules.attributes[i].name,
                                  behaviour::Value::of_real(learning::to_value(amounts[i])));
  }
}

Attributes::Watched& Attributes::watch(const behaviour::VariableLayout& slot) {
  for (Watched& known : watched_) {
    if (known.slot.offset == slot.offset) return known;
  }
  seen_stride_ += slot.bytes();
  return watched_.emplace_back(Watched{slot, seen_stride_ - slot.bytes()});
}

void Attributes::list_watched() {
  for (const world::ShownValue& shown : town_.world.shown_attributes) {
    watch(shown.slot).property = shown.property;
    town_.entities.derive_property(shown.property, [this, &shown](Slot entity) {
      if (town_.entities.is_creature(entity)) return proto::PropertyValue();
      behaviour::ValueArena unused;
      return property_value_of(town_.world.program,
                               read_slot(shown.slot, of(entity) + shown.slot.offset, unused));
    });
  }
  for (const behaviour::Condition& condition : town_.world.program.code().conditions) {
    for (const auto& slot : condition.attributes) watch(slot).is_condition_input = true;
  }
  seen_.resize(seen_stride_ * town_.roster.slot_count());
}

void Attributes::remember_watched(Slot npc) {
  for (const Watched& watched : watched_) {
    std::copy_n(of(npc) + watched.slot.offset, watched.slot.bytes(),
                &seen_[npc.index() * seen_stride_ + watched.seen_offset]);
  }
}

void Attributes::compare_watched(Slot npc) {
  bool has_changed = false;
  for (const Watched& watched : watched_) {
    const std::byte* now = of(npc) + watched.slot.offset;
    const std::byte* seen = &seen_[npc.index() * seen_stride_ + watched.seen_offset];
    if (std::equal(now, now + watched.slot.bytes(), seen)) continue;
    has_changed = true;
    if (watched.property) town_.entities.mark_property_changed(npc, *watched.property);
    if (watched.is_condition_input) condition_input_changed(npc);
  }
  if (has_changed) remember_watched(npc);
}

}  // namespace townsfolk::sim
