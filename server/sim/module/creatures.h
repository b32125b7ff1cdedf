#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "server/sim/town/town.h"

namespace townsfolk::sim {

struct CreatureInfo {
  proto::NpcId id = 0;
  proto::NameId role = 0;
  proto::NameId activity = 0;
  std::string_view habitat;
  glm::vec3 position{};
  glm::vec2 facing{};
  bool held = false;
  bool moving = false;
  // It is held, and could not reach the last point that it was sent to.
  bool stranded = false;
};

// What other modules can do with creatures. Creatures are not on the Roster, and go by id. Except
// in the first two functions, the id must be that of a living creature.
class Creatures {
 public:
  virtual ~Creatures() = default;

  virtual std::optional<CreatureInfo> find(proto::NpcId id) const = 0;
  // In order of id, until `visit` returns false.
  virtual void visit_from(proto::NpcId first,
                          const std::function<bool(const CreatureInfo&)>& visit) const = 0;

  virtual void remove(proto::NpcId id) = 0;
  // For Program::write_attribute. The creature's tree looks at them again in this tick.
  virtual std::byte* edit_attributes(proto::NpcId id) = 0;
  virtual void announce(proto::NpcEvent event) = 0;
  // Writes an event to the trace, if there is a trace.
  virtual void note(proto::NpcId id, std::string_view event, std::vector<Note::Field> fields) = 0;

  // Stops the creature and its tree. The functions after this one need a held creature.
  virtual void hold(proto::NpcId id) = 0;
  virtual void release(proto::NpcId id) = 0;
  virtual void stop(proto::NpcId id) = 0;
  // These two change nothing if they fail.
  virtual absl::Status move(proto::NpcId id, glm::vec3 to, float pace) = 0;
  virtual absl::Status teleport(proto::NpcId id, glm::vec3 to) = 0;
  virtual void face(proto::NpcId id, glm::vec2 point) = 0;
  virtual void play(proto::NpcId id, proto::NameId animation) = 0;

  // Set in a world with trees. It is called when a creature's tree causes a stimulus.
  std::function<void(proto::NpcId id, glm::vec3 position, std::string_view stimulus)> on_cause;
};

inline std::optional<CreatureInfo> find_creature(const Town& town, proto::NpcId id) {
  return town.creatures != nullptr ? town.creatures->find(id) : std::nullopt;
}

}  // namespace townsfolk::sim
