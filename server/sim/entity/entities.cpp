#include "server/sim/entity/entities.h"

#include <utility>

#include "base/check.h"
#include "server/sim/entity/entities.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"
#include "server/world/rules/life_rules.h"

namespace townsfolk::sim {

Entities::Entities(const world::World& world, const Roster& roster, const nav::Crowd& crowd)
    : roster_(roster),
      crowd_(crowd),
      first_creature_(roster.slot_count()),
      flags_(roster.slot_count() + (world.life ? world.life->cap_total() : 0)),
      doings_(slot_count()),
      properties_(world.properties),
      identities_(slot_count() - roster.slot_count()),
      npcs_by_activity_(world.templates.size() + 1) {}

void Entities::add_sections(Sections& sections) {
  sections.add("entities")
      .town<saved::WorldProperties>(
          [this](saved::WorldProperties& out, SnapshotWriter& writer) {
            properties_.save(Properties::kWorld, *out.mutable_properties(), writer);
          },
          [this](const saved::WorldProperties& in, SnapshotReader& reader) {
            properties_.load(Properties::kWorld, in.properties(), reader);
          })
      .captured_npcs<saved::Entity>(
          [this](Cut& cut) {
            return [captured = capture(cut)](Slot npc, saved::Entity& out, NpcOutput& more) {
              captured.save(npc, out, more.writer);
              if (more.record == nullptr) return true;
              more.record->activity = captured.activity_name(npc, more.writer.index().world);
              return true;
            };
          },
          [this](Slot npc, const saved::Entity& in, SnapshotReader& reader) {
            load(npc, in, reader);
          });
}

Entities::Captured Entities::capture(Cut& cut) const {
  return {cut.copy(doings_), cut.copy(properties_)};
}

void Entities::Captured::save(Slot entity, saved::Entity& out, SnapshotWriter& writer) const {
  writer.write(doings[entity], *out.mutable_doing());
  properties.save(entity, *out.mutable_properties(), writer);
}

void Entities::load(Slot entity, const saved::Entity& in, const SnapshotReader& reader) {
  check(is_present(entity), "an entity is added before it is loaded");
  const proto::Doing doing = reader.read(in.doing());
  set_activity(entity, doing.activity, doing.activity_start);
  doings_[entity] = doing;
  properties_.load(entity, in.properties(), reader);
}

void Entities::add(Slot npc, Cause cause) {
  check(!is_present(npc), "an entity is added to an empty slot");
  flags_[npc] &= kListed;
  doings_[npc] = {};
  if (!is_creature(npc)) ++npcs_by_activity_[0];
  mark(npc, kPresent | kVisible | (cause == Cause::kOrder ? kSpawned : 0) |
                (cause == Cause::kBirth ? kBorn : 0) |
                (cause == Cause::kHandOver ? kHandedOver : 0));
}

void Entities::add(Slot creature, const Identity& identity, Cause cause) {
  add(creature, cause);
  identities_[creature.index() - first_creature_.index()] = identity;
  creatures_.emplace_hint(creatures_.end(), identity.id, creature);
}

void Entities::remove(Slot entity, Cause cause) {
  check(is_present(entity), "only a present entity is removed");
  if (is_creature(entity)) {
    creatures_.erase(id_of(entity));
  } else {
    --npcs_by_activity_[doings_[entity].activity];
    if (indoors(entity)) --indoors_count_;
  }
  asides_.erase(entity);
  properties_.erase(entity);
  flags_[entity] &= kListed;
  removals_.push_back({entity, id_of(entity), cause});
}

std::optional<Slot> Entities::slot_of(proto::NpcId id) const {
  const auto creature = creatures_.find(id);
  return creature != creatures_.end() ? creature->second : roster_.slot_of(id);
}

Transform Entities::transform(Slot entity) const {
  if (is_creature(entity)) return creature_transform_(entity);
  return {crowd_.coordinates(entity), crowd_.velocity(entity), crowd_.facing(entity)};
}

void Entities::set_indoors(Slot npc, bool indoors) {
  if (this->indoors(npc) == indoors) return;
  check(is_present(npc), "only a present NPC goes in or out");
  flags_[npc] ^= kVisible;
  indoors_count_ += indoors ? 1 : -1;
  mark(npc, kDoingChanged);
}

void Entities::set_activity(Slot entity, proto::NameId activity, proto::Tick tick) {
  proto::Doing& doing = doings_[entity];
  // The activities of an NPC may end after it was removed.
  if (!is_creature(entity) && is_present(entity)) {
    --npcs_by_activity_[doing.activity];
    ++npcs_by_activity_[activity];
  }
  doing = {activity, 0, tick, doing.feeling};
  if (!has_aside(entity)) mark(entity, kDoingChanged);
}

void Entities::set_animation(Slot entity, proto::NameId animation) {
  const bool changed = std::exchange(doings_[entity].animation, animation) != animation;
  if (changed && !has_aside(entity)) mark(entity, kDoingChanged);
}

void Entities::set_feeling(Slot entity, proto::Feeling feeling) {
  if (std::exchange(doings_[entity].feeling, feeling) == feeling) return;
  if (has_aside(entity)) asides_.at(entity).feeling = feeling;
  mark(entity, kDoingChanged);
}

void Entities::show_aside(Slot entity, const proto::Doing& doing) {
  asides_[entity] = {doing.activity, doing.animation, doing.activity_start,
                     doings_[entity].feeling};
  mark(entity, kAside | kDoingChanged);
}

void Entities::set_aside_animation(Slot entity, proto::NameId animation) {
  if (std::exchange(asides_.at(entity).animation, animation) != animation) {
    mark(entity, kDoingChanged);
  }
}

void Entities::end_aside(Slot entity) {
  asides_.erase(entity);
  flags_[entity] &= ~kAside;
  mark(entity, kDoingChanged);
}

absl::Status Entities::set_property(Slot entity, proto::PropertyId id, proto::PropertyValue value) {
  check(entity.index() < slot_count() && is_present(entity), "a property's entity is present");
  return properties_.set(entity, id, std::move(value));
}

}  // namespace townsfolk::sim
