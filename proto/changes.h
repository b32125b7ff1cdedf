#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "proto/anchor.h"
#include "proto/commands.h"
#include "proto/ids.h"
#include "proto/properties.h"

namespace townsfolk::v1 {
class Done;
}

namespace townsfolk::proto {

// The emotion that an NPC shows.
struct Feeling {
  // An index into WorldInfo::emotions, and its intensity in 255ths.
  std::uint8_t emotion = 0;
  std::uint8_t intensity = 0;
  // An index into WorldInfo::expressions.
  NameId expression = 0;

  bool operator==(const Feeling&) const = default;
};

// What an NPC is doing. By convention, entry 0 of every table is the empty name: nothing.
struct Doing {
  NameId activity = 0;
  NameId animation = 0;
  Tick activity_start = 0;
  Feeling feeling;

  bool operator==(const Doing&) const = default;
};

// An NPC comes outdoors, or is created.
struct Appearance {
  // kWasElsewhere is for an NPC that was already outdoors, in another district or cell.
  enum class Reason : std::uint8_t { kCameOut, kSpawned, kBorn, kWasElsewhere };
  NpcId npc = 0;
  NameId role = 0;
  std::uint32_t appearance_seed = 0;
  Anchor anchor;
  Doing doing;
  Reason reason = Reason::kCameOut;
  // A creature's length when it is grown. 0 for a person.
  std::uint16_t length_mm = 0;
};

// Accompanies each Appearance of an NPC that has a name of its own.
struct Naming {
  NpcId npc = 0;
  std::string name;
};

struct Disappearance {
  enum class Reason : std::uint8_t {
    kWentIndoors,
    kRemoved,
    kOldAge,
    kStarved,
    kEaten,
    kEmigrated,
    kGoneElsewhere,
  };
  NpcId npc = 0;
  Reason reason = Reason::kWentIndoors;
};

struct AnchorChange {
  NpcId npc = 0;
  Anchor anchor;
  bool teleported = false;
};

struct DoingChange {
  NpcId npc = 0;
  Doing doing;
};

// A property gets a value, or becomes unset. An Appearance unsets all the body's properties, so the
// simulation follows it, in the same batch, with each one that is set. A batch that shows everyone
// again also repeats the world's. Readers ignore a change that does not fit the declaration.
struct PropertyChange {
  // kNoNpc for a property of the world.
  NpcId npc = kNoNpc;
  PropertyId property = 0;
  PropertyValue value;

  bool operator==(const PropertyChange&) const = default;
};

// A place's event, such as a show on a stage, opens or closes. A place has one at a time.
struct PlaceEvent {
  PlaceId place = 0;
  bool opened = false;
  // kNoNpc where a player performs, or nobody.
  NpcId performer = 0;
  // The performer's activity, which names the event.
  NameId activity = 0;
  AvatarId performing_avatar = kNoAvatar;
};

// Something that an NPC does once. Only the clients that see it at that time are told.
struct NpcEvent {
  enum class Kind : std::uint8_t { kGreeting, kLine, kCue };
  Kind kind = Kind::kGreeting;
  NpcId npc = 0;
  // Who is greeted or spoken to, if anyone.
  AvatarId avatar = kNoAvatar;
  // What is said, or the cue's name. A greeting may have none.
  std::string text;
};

// The result of an Order.
struct Outcome {
  enum class Refusal : std::uint8_t {
    kNone,
    kBadValue,
    kNotFound,  // A stale id too.
    kUnknownKind,
    kNotNow,  // The present state forbids it: out of reach, not held, or a limit is reached.
  };
  Refusal refusal = Refusal::kNone;
  // The cause and the remedy, for a person to read.
  std::string detail;
  // Null if the order has no result beyond its success.
  std::shared_ptr<const v1::Done> done;
  std::uint64_t ticket = 0;
};

// All that one tick changed. Readers apply the lists in the order in which they stand here, each
// from first to last, and ignore what concerns an NPC that is not out of doors. So an NPC that
// came out and went in again within the tick belongs in neither list. The first batch that a
// simulation gives has an Appearance for everyone out of doors.
struct Changes {
  // One more than the batch before.
  Tick tick = 0;
  GameTime time;
  // The commands that this tick applied: avatars reach every reader this way.
  std::vector<Command> commands;
  std::vector<Disappearance> disappeared;
  std::vector<Appearance> appeared;
  std::vector<Naming> names;
  std::vector<AnchorChange> anchors;
  std::vector<DoingChange> doings;
  std::vector<PlaceEvent> place_events;
  std::vector<NpcEvent> npc_events;
  // One for each Order among the commands.
  std::vector<Outcome> outcomes;
  std::vector<PropertyChange> properties;
};

struct TrueNpc {
  NpcId npc = 0;
  glm::vec3 position{};
  NameId activity = 0;
  NameId animation = 0;
};

// The true state of each NPC outdoors at the end of a tick. It does not come from the anchors.
using Truth = std::vector<TrueNpc>;

struct Square {
  // (x, z).
  glm::vec2 centre{};
  // Half of the side.
  float reach_m = 0;
};
// A Truth has at least the NPCs in these squares. With no squares, it has all.
using TruthScope = std::vector<Square>;

}  // namespace townsfolk::proto
