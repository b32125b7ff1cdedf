#pragma once

#include <utility>
#include <vector>

#include "server/sim/behaviour/effect.h"
#include "server/sim/town/value_text.h"
#include "server/sim/values/town_host.h"

namespace townsfolk::sim {

// The leaves that mean the same in the tree of any kind of entity. Trees tick in parallel, so a
// leaf that would change shared state adds an Effect to a list instead.
class EntityActions : public TownHost {
 public:
  void play(behaviour::Symbol animation) override {
    ask(Effect::Play{town_.world.program.animation_of(animation)});
  }
  void say(behaviour::Symbol line) override {
    ask(Effect::Announce{proto::NpcEvent::Kind::kLine, town_.world.program.texts()[line]});
  }
  void log(const behaviour::Value& message) override {
    if (town_.recording) ask(Effect::Log{value_text(town_.world.program, message)});
  }
  // Every method that reaches the town is a cue, since the world's check refuses any other.
  behaviour::Value call(behaviour::Symbol method, const behaviour::Value& /*owner*/,
                        std::span<behaviour::Value> arguments) override {
    ask(Effect::Announce{proto::NpcEvent::Kind::kCue,
                         cue_text(town_.world.program, method, arguments)});
    return {};
  }
  // A tree that may do this ticks alone, so it writes at once.
  bool write_attributes_of(const behaviour::Value& owner, std::size_t offset,
                           std::span<const std::byte> bytes, behaviour::Write how) override {
    using enum TownValues::Cause;
    if (owner.kind != behaviour::Value::Kind::kText) return false;
    town_.values.write(owner.text(), offset, bytes,
                       how == behaviour::Write::kIncrement ? kIncrement : kSet);
    return true;
  }

 protected:
  explicit EntityActions(Town& town) : TownHost(town) {}

  template <typename What>
  void ask(What what) {
    effects_->emplace_back(slot_, greeted_, std::move(what));
  }

  // The entity whose tree is being ticked.
  Slot slot_;
  // Set while that tree is a greeting.
  proto::AvatarId greeted_ = proto::kNoAvatar;
  std::vector<Effect>* effects_ = nullptr;
};

}  // namespace townsfolk::sim
