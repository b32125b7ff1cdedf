#pragma once

#include <absl/container/btree_map.h>

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "aoi/prefetch.h"
#include "base/aligned_allocator.h"
#include "base/slot.h"
#include "proto/changes.h"
#include "server/nav/crowd/crowd.h"
#include "server/sim/entity/body_control.h"
#include "server/sim/entity/properties.h"
#include "server/sim/entity/roster.h"
#include "server/sim/snapshot/sections.h"

namespace townsfolk::saved {
class Entity;
}

namespace townsfolk::sim {

enum class EntityKind : std::uint8_t { kNpc, kCreature };

struct Transform {
  glm::vec3 position{};
  glm::vec3 velocity_m_s{};
  // A unit vector (x, z).
  glm::vec2 facing{1, 0};
};

// The columns that all bodies share: kind, identity, transform, presence, visibility, what each is
// seen to do, and its properties. Movers and modules write them, and the Replicator reads them.
//
// The Roster's slots come first. The creatures' slots follow, one for each that the caps allow.
class Entities {
 public:
  // Why clients see an entity come or go.
  enum class Cause : std::uint8_t {
    kTownStarted,
    kOrder,
    kHandOver,
    kBirth,
    kOldAge,
    kStarved,
    kEaten,
    kEmigrated,
  };
  // What never changes of a creature. The Roster has the same for an NPC.
  struct Identity {
    proto::NpcId id = proto::kNoNpc;
    proto::NameId role = 0;
    // Its length when it is grown.
    std::uint16_t length_mm = 0;
  };
  // Creatures keep their transforms in order of place, and NPCs keep theirs in the crowd.
  using TransformSource = std::function<Transform(Slot)>;
  // The state of the section "entities" at a cut. The creatures' own section uses it too.
  struct Captured {
    void save(Slot entity, saved::Entity& out, SnapshotWriter& writer) const;
    std::string_view activity_name(Slot entity, const world::World& rules) const {
      const proto::NameId activity = doings[entity].activity;
      return activity == 0 ? std::string_view() : rules.templates[activity - 1];
    }

    const base::AlignedVector<proto::Doing>& doings;
    const Properties& properties;
  };

  Entities(const world::World& world, const Roster& roster, const nav::Crowd& crowd);
  // Saves what each NPC is seen to do, and the properties. It leaves out asides and being indoors,
  // which their owners set again when they are loaded. An NPC must be added before it is loaded.
  void add_sections(Sections& sections);
  Captured capture(Cut& cut) const;
  void load(Slot entity, const saved::Entity& in, const SnapshotReader& reader);

  void set_creature_transforms(TransformSource source) { creature_transform_ = std::move(source); }
  void set_control(EntityKind kind, BodyControl& control) { controls_.at(int(kind)) = &control; }
  BodyControl& control(Slot entity) const { return *controls_.at(int(kind(entity))); }

  // For an NPC that the roster has just admitted. It is visible and does nothing.
  void add(Slot npc, Cause cause);
  // For a creature, in one of the creatures' slots that is empty.
  void add(Slot creature, const Identity& identity, Cause cause);
  void remove(Slot entity, Cause cause);

  std::uint32_t slot_count() const { return flags_.size(); }
  Slot first_creature_slot() const { return first_creature_; }
  // Finds a living entity of any kind.
  std::optional<Slot> slot_of(proto::NpcId id) const;
  // The living creatures, in order of id.
  const absl::btree_map<proto::NpcId, Slot>& creatures() const { return creatures_; }

  EntityKind kind(Slot entity) const {
    return entity < first_creature_ ? EntityKind::kNpc : EntityKind::kCreature;
  }
  bool is_creature(Slot entity) const { return kind(entity) == EntityKind::kCreature; }
  bool is_present(Slot entity) const { return (flags_[entity] & kPresent) != 0; }
  // Whether clients may see the entity. Today the answer is the same for every player.
  bool is_visible(Slot entity) const { return (flags_[entity] & kVisible) != 0; }
  // True for an empty slot too.
  bool indoors(Slot entity) const { return !is_visible(entity); }
  proto::NpcId id_of(Slot entity) const {
    return is_creature(entity) ? identity(entity).id : roster_.id_of(entity);
  }
  // An index into World::roles. A creature's role is its species.
  proto::NameId role(Slot entity) const {
    return is_creature(entity) ? identity(entity).role : roster_.group_of(entity).role;
  }
  // Empty where it has no name of its own.
  std::string name_of(Slot entity) const {
    return is_creature(entity) ? "" : roster_.name_of(entity);
  }
  // 0 for an NPC.
  std::uint16_t length_mm(Slot entity) const {
    return is_creature(entity) ? identity(entity).length_mm : 0;
  }

  Transform transform(Slot entity) const;
  // For an NPC, this costs less than transform().
  glm::vec3 position(Slot entity) const {
    return is_creature(entity) ? creature_transform_(entity).position : crowd_.coordinates(entity);
  }
  // Clients are sent its new position, and do not glide there.
  void mark_teleported(Slot entity) { mark(entity, kTransformChanged | kTeleported); }
  // For a body that was stopped or turned outside its mover's step.
  void mark_moved(Slot entity) { mark(entity, kTransformChanged); }
  void set_indoors(Slot npc, bool indoors);

  // 0 is no activity. The animation ends.
  void set_activity(Slot entity, proto::NameId activity, proto::Tick tick);
  // 0 is no animation.
  void set_animation(Slot entity, proto::NameId animation);
  // The feeling is shown whatever the entity is doing.
  void set_feeling(Slot entity, proto::Feeling feeling);
  // An aside, such as a greeting, is shown in place of the activity, which goes on under it.
  void show_aside(Slot entity, const proto::Doing& doing);
  void set_aside_animation(Slot entity, proto::NameId animation);
  void end_aside(Slot entity);
  bool has_aside(Slot entity) const { return (flags_[entity] & kAside) != 0; }
  void prefetch_doing(Slot entity) const {
    aoi::prefetch(&doings_[entity]);
    aoi::prefetch(&flags_[entity]);
  }
  // What the entity does under any aside.
  const proto::Doing& doing(Slot entity) const { return doings_[entity]; }
  const proto::Doing& shown(Slot entity) const {
    return has_aside(entity) ? asides_.at(entity) : doings_[entity];
  }

  // `id` is an index into World::properties. Properties::set says what is refused. The entity must
  // be present, and no tree may be ticking.
  absl::Status set_property(Slot entity, proto::PropertyId id, proto::PropertyValue value);
  const proto::PropertyValue& property(Slot entity, proto::PropertyId id) const {
    return properties_.get(entity, id);
  }
  absl::Status set_world_property(proto::PropertyId id, proto::PropertyValue value) {
    return properties_.set(Properties::kWorld, id, std::move(value));
  }
  const proto::PropertyValue& world_property(proto::PropertyId id) const {
    return properties_.get(Properties::kWorld, id);
  }

  // See Properties::derive.
  void derive_property(proto::PropertyId id, Properties::Source source) {
    properties_.derive(id, std::move(source));
  }
  void mark_property_changed(Slot owner, proto::PropertyId id) {
    properties_.mark_changed(owner, id);
  }

  // Creatures are not counted.
  std::span<const std::uint32_t> npcs_by_activity() const { return npcs_by_activity_; }
  std::uint32_t indoors_count() const { return indoors_count_; }

 private:
  // It reads and clears the record of what has changed.
  friend class Replicator;

  enum Flag : std::uint16_t {
    kPresent = 1,
    kVisible = 2,
    kAside = 4,
    // The flags from here on record changes, until the Replicator has published them.
    kListed = 8,
    kDoingChanged = 16,
    kTransformChanged = 32,
    kTeleported = 64,
    kSpawned = 128,
    kBorn = 256,
    kHandedOver = 512,
  };
  static constexpr std::uint16_t kStateFlags = kPresent | kVisible | kAside;

  struct Removal {
    Slot slot;
    proto::NpcId id = 0;
    Cause cause = Cause::kOrder;
  };

  const Identity& identity(Slot creature) const {
    return identities_[creature.index() - first_creature_.index()];
  }
  // Sets the flags, and lists the entity as changed.
  void mark(Slot entity, std::uint16_t flags) {
    if ((flags_[entity] & kListed) == 0) changed_.push_back(entity);
    flags_[entity] |= kListed | flags;
  }

  const Roster& roster_;
  const nav::Crowd& crowd_;
  Slot first_creature_;
  base::AlignedVector<std::uint16_t> flags_;
  base::AlignedVector<proto::Doing> doings_;
  absl::btree_map<Slot, proto::Doing> asides_;
  Properties properties_;
  // For the creatures' slots only.
  std::vector<Identity> identities_;
  absl::btree_map<proto::NpcId, Slot> creatures_;
  TransformSource creature_transform_;
  // By EntityKind.
  std::array<BodyControl*, 2> controls_{};
  std::vector<std::uint32_t> npcs_by_activity_;
  std::uint32_t indoors_count_ = 0;

  std::vector<Slot> changed_;
  // A slot may have a new entity by the end of the tick, so each removal keeps its own id.
  std::vector<Removal> removals_;
};

}  // namespace townsfolk::sim
