#pragma once

#include <variant>
#include <vector>

#include "cognition/behaviour/host.h"
#include "server/sim/town.h"

namespace townsfolk::sim {

// What a tree asked for. Trees tick in parallel, so these wait to be applied in a fixed order.
struct Effect {
  struct Stop {};
  struct Face {
    glm::vec2 direction;
  };
  struct Play {
    behaviour::Symbol animation;
  };
  struct Say {
    behaviour::Symbol line;
  };

  NpcId npc;
  // Set when the tree is a greeting, which runs over the NPC's activity.
  proto::AvatarId greeted;
  std::variant<nav::Goal, Stop, Face, Play, Say> what;
};

void apply(Town& town, const Effect& effect);

// The actions and conditions that trees call. Each thread has its own, and it changes only what
// belongs to the NPC whose tree is being ticked.
class Actions final : public behaviour::Host {
 public:
  // `walks` holds how each NPC's last walk stands.
  Actions(Town& town, std::vector<behaviour::Status>& walks) : town_(town), walks_(walks) {}

  void act_for(NpcId npc, std::vector<Effect>& effects, proto::AvatarId greeted = proto::kNoAvatar);

  behaviour::Status go(behaviour::Goal goal, behaviour::Symbol place, float pace) override;
  behaviour::Status walk_status() override { return walks_[npc_]; }
  void stop() override;
  bool face(behaviour::Facing facing, float degrees) override;
  void play(behaviour::Symbol animation) override { ask(Effect::Play{animation}); }
  void say(behaviour::Symbol line) override { ask(Effect::Say{line}); }
  behaviour::DayTimes day_times() override;

 private:
  void ask(const decltype(Effect::what)& what) { effects_->push_back({npc_, greeted_, what}); }
  Random draw();
  std::optional<nav::Goal> find_goal(behaviour::Goal goal);
  std::optional<glm::vec3> player_to_face() const;

  Town& town_;
  std::vector<behaviour::Status>& walks_;
  NpcId npc_ = 0;
  proto::AvatarId greeted_ = proto::kNoAvatar;
  std::vector<Effect>* effects_ = nullptr;
  std::uint32_t draws_ = 0;
};

}  // namespace townsfolk::sim
