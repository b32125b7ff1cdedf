#pragma once

#include "server/sim/entity/body_control.h"
#include "server/sim/modules/creatures/thinking.h"

namespace townsfolk::sim::creatures {

// Carries out what the game asks of a single creature.
class CreatureControl final : public BodyControl {
 public:
  CreatureControl(Ecosystem& ecosystem, Thinking& thinking)
      : ecosystem_(ecosystem), town_(ecosystem.town), thinking_(thinking) {}

  State state(Slot slot) const override;
  void remove(Slot slot) override;
  void wake_tree(Slot slot) override;
  void hold(Slot slot) override;
  void release(Slot slot) override;
  void stop(Slot slot) override;
  absl::Status move(Slot slot, glm::vec3 to, float pace) override;
  absl::Status teleport(Slot slot, glm::vec3 to) override;
  void face(Slot slot, glm::vec2 point) override;

 private:
  // Stops the body where it is now, without waiting for its beat.
  Body& halt(Slot slot);

  Ecosystem& ecosystem_;
  Town& town_;
  Thinking& thinking_;
};

}  // namespace townsfolk::sim::creatures
