#pragma once

#include <utility>
#include <vector>

#include "cognition/behaviour/host.h"
#include "server/sim/behaviour/cue_text.h"
#include "server/sim/behaviour/effect.h"
#include "server/sim/town/town.h"

namespace townsfolk::sim {

// The leaves that mean the same in the tree of any kind of entity. Trees tick in parallel, so a
// leaf that would change shared state adds an Effect to a list instead.
class EntityActions : public behaviour::Host {
 public:
  void play(behaviour::Symbol animation) override {
    ask(Effect::Play{town_.world.program.animation_of(animation)});
  }
  void say(behaviour::Symbol line) override {
    ask(Effect::Announce{proto::NpcEvent::Kind::kLine, town_.world.program.texts()[line]});
  }
  void log(behaviour::Symbol message) override { ask(Effect::Log{message}); }
  // Every method that reaches the town is a cue, since the world's check refuses any other.
  behaviour::Value call(behaviour::Symbol method, const behaviour::Value& /*owner*/,
                        std::span<behaviour::Value> arguments) override {
    ask(Effect::Announce{proto::NpcEvent::Kind::kCue,
                         cue_text(town_.world.program, method, arguments)});
    return {};
  }
  behaviour::DayTimes day_times() override {
    const schedule::Sun sun = town_.world.clock.sun;
    return {town_.now().time_ms() / 1000.0, static_cast<double>(sun.rise_s),
            static_cast<double>(sun.set_s)};
  }

 protected:
  explicit EntityActions(Town& town) : town_(town) {}

  template <typename What>
  void ask(What what) {
    effects_->emplace_back(slot_, greeted_, std::move(what));
  }

  Town& town_;
  // The entity whose tree is being ticked.
  Slot slot_;
  // Set while that tree is a greeting.
  proto::AvatarId greeted_ = proto::kNoAvatar;
  std::vector<Effect>* effects_ = nullptr;
};

}  // namespace townsfolk::sim
