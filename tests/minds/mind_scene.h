#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/sim/scene.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {

// Who does something, and to whom.
struct Parties {
  std::optional<proto::AvatarId> by_avatar;
  std::optional<proto::NpcId> by_npc;
  std::optional<proto::NpcId> to_npc;

  void write_into(v1::EmitStimulus& order) const;
};

v1::MindView mind_in(const Simulation& town, proto::NpcId npc);
// Gives the strength of the long-term memory whose text begins with `about`, or 0.
float strength_in(const v1::MindView& mind, const std::string& about);

// Gives the texts of the NPC's last decisions, the oldest first.
std::vector<std::string> decisions_in(const Simulation& town, proto::NpcId npc);

// A scene in which a test can emit stimuli and read minds.
class MindScene : public Scene {
 public:
  explicit MindScene(const std::string& text, const std::map<std::string, std::string>& files = {},
                     int threads = 1)
      : MindScene(world_from(text, files), {.threads = threads}) {}
  MindScene(std::shared_ptr<const world::World> loaded, Options options);

  void run_s(double seconds);
  // `fill` writes the order. Gives the cause of a refusal, or else nothing.
  std::string give(const std::function<void(v1::Order&)>& fill);
  void emit(const std::string& stimulus, float x, float z, const Parties& parties = {});
  void hold(proto::NpcId npc, float seconds);
  void place_player(proto::AvatarId avatar, float x, float z);
  void remove_player(proto::AvatarId avatar) { tick({proto::RemoveAvatar{avatar}}); }

  v1::MindView mind(proto::NpcId npc) const { return mind_in(town, npc); }
  float feeling(proto::NpcId npc, const std::string& emotion) const;
  float remembered(proto::NpcId npc, const std::string& about) const {
    return strength_in(mind(npc), about);
  }
  float distance_m(proto::NpcId npc, float x, float z) const;
  std::vector<NoteEntry> notes_of(proto::NpcId npc, std::string_view event) const;

  std::shared_ptr<const world::World> rules;
  // What NPCs have said to players since the start.
  std::vector<proto::NpcEvent> events;
  // What clients were last told that each NPC does.
  std::map<proto::NpcId, proto::Doing> doings;
};

// Open ground with the template `stand`, which faces +x. The text adds places, people and minds.
std::string open_world(const std::string& rest, const std::string& day_length = "24h");

}  // namespace townsfolk::sim
