#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/sim/simulation.h"
#include "server/world/load.h"

namespace townsfolk::sim {

// Loads a world file's text, beside other files by name. Throws its errors.
std::shared_ptr<const world::World> world_from(
    const std::string& text, const std::map<std::string, std::string>& files = {},
    std::shared_ptr<const world::World> previous = nullptr, world::Inventories earlier = {});

// A town run through the real tick, with a log of what happened.
class Scene {
 public:
  struct Entry : TraceEvent {
    proto::Tick tick = 0;
    schedule::Moment at;
  };

  struct NoteEntry : Note {
    proto::Tick tick = 0;
    schedule::Moment at;
  };

  explicit Scene(std::shared_ptr<const world::World> world, Options options = {.threads = 1});
  explicit Scene(const std::string& text) : Scene(world_from(text)) {}

  const proto::Changes& tick(std::vector<proto::Command> commands = {});
  // Runs the one tick that carries it out.
  proto::Outcome order(const v1::Order& message);
  void run_ticks(proto::Tick ticks);
  // Until the first tick at or after that time, such as "09:30".
  void run_until(const std::string& time, std::int64_t day = 1);
  void set_clock(const std::string& time, std::int64_t day);

  // The activity that an NPC's row or show gives it, or "" between them.
  std::string activity(world::NpcId npc) const;
  int count_doing(const std::string& activity) const;
  // Nothing while it is indoors.
  std::optional<glm::vec3> position(world::NpcId npc) const;
  std::vector<Entry> entries(TraceEvent::Kind kind, const std::string& activity = "") const;
  std::vector<NoteEntry> notes(std::string_view event) const;
  // The sum of a module's samples of that name, and of that label's value if one is given.
  double measure(std::string_view name, std::string_view label_value = "") const;
  const std::string& place_name(const Entry& entry) const;

  Simulation town;
  // Called after each tick.
  std::function<void(const proto::Changes&)> on_tick;

 private:
  void log_trace();

  proto::Changes changes_;
  std::vector<Entry> log_;
  std::vector<NoteEntry> notes_;
  std::map<proto::NpcId, std::string> activities_;
};

// How many seeds a randomised test tries: $TOWNSFOLK_SEEDS for a longer search by hand, or `usual`.
std::uint64_t seed_count(std::uint64_t usual);

schedule::Moment moment(const std::string& time, std::int64_t day = 1);

}  // namespace townsfolk::sim
