#pragma once

#include <map>
#include <vector>

#include "cognition/behaviour/host.h"
#include "server/sim/behaviour/effect.h"
#include "server/sim/module/module.h"
#include "server/sim/spatial/neighbours.h"
#include "server/sim/town/town.h"

namespace townsfolk::sim {

enum class Claim : std::uint8_t { kNone, kAsked, kGranted, kRefused };

// What all threads' actions share. While trees tick, only an NPC's own entries change.
struct Blackboard {
  Blackboard(const Town& town, const Modules& town_faculties);

  const Modules& modules;
  // How each NPC's last walk, and its claim of a slot, stand.
  std::vector<behaviour::Status> walks;
  std::vector<Claim> claims;
  std::map<behaviour::Symbol, world::DestinationId> destinations;
  // The attributes of the town and of named instances, from the first write on.
  std::map<behaviour::Symbol, std::vector<std::byte>> attributes;
  Neighbours npcs;
  Neighbours players;
};

// The actions and conditions that trees call. Each thread has its own, and it changes only what
// belongs to the NPC whose tree is being ticked.
class Actions final : public behaviour::Host {
 public:
  Actions(Town& town, Blackboard& blackboard) : town_(town), blackboard_(blackboard) {}

  void act_for(NpcId npc, std::vector<Effect>& effects, proto::AvatarId greeted = proto::kNoAvatar);

  void select(std::uint64_t npc) override { act_for(static_cast<NpcId>(npc), *effects_); }
  std::uint64_t id_of(std::uint64_t npc) const override { return town_.roster.id_of(npc); }
  behaviour::Status go(behaviour::Goal goal, behaviour::Symbol place, float pace) override;
  behaviour::Status walk_status() override { return blackboard_.walks[npc_]; }
  void stop() override;
  bool face(behaviour::Facing facing, float degrees) override;
  void play(behaviour::Symbol animation) override;
  void play_all(std::span<const std::uint64_t> npcs, behaviour::Symbol animation) override;
  void say(behaviour::Symbol line) override;
  behaviour::DayTimes day_times() override;
  behaviour::Status claim_slot() override;
  void release_slot() override;
  int count_near(behaviour::Company company, float radius_m) override;
  void emit(behaviour::Symbol event, float radius_m, double value) override;
  void log(behaviour::Symbol message) override { ask(Effect::Log{message}); }
  behaviour::Value use(const behaviour::WordInfo& word,
                       std::span<const behaviour::Value> arguments) override;
  // Every method that reaches the town is a cue: the world's check has refused the rest.
  behaviour::Value call(behaviour::Symbol method, const behaviour::Value& owner,
                        std::span<behaviour::Value> arguments) override;
  const std::byte* attributes_of(const behaviour::Value& owner) override;
  bool write_attributes_of(const behaviour::Value& owner, std::size_t offset,
                           std::span<const std::byte> bytes) override;

 private:
  template <typename What>
  void ask(What what) {
    effects_->emplace_back(npc_, greeted_, std::move(what));
  }
  bool is_greeting() const { return greeted_ != proto::kNoAvatar; }
  Random draw();
  PlaceId place_for(behaviour::Goal goal, behaviour::Symbol name) const;
  std::optional<nav::Goal> find_goal(behaviour::Goal goal, behaviour::Symbol name);
  bool start_stroll(float pace);
  std::optional<glm::vec3> player_to_face() const;

  Town& town_;
  Blackboard& blackboard_;
  NpcId npc_ = 0;
  proto::AvatarId greeted_ = proto::kNoAvatar;
  std::vector<Effect>* effects_ = nullptr;
  std::uint32_t draws_ = 0;
  // Shared attributes as this NPC has left them in this tick, so that it reads its own writes.
  std::map<behaviour::Symbol, std::vector<std::byte>> written_;
};

}  // namespace townsfolk::sim
