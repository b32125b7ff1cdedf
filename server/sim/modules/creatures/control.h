#pragma once

#include <functional>
#include <utility>

#include "server/sim/module/creatures.h"
#include "server/sim/modules/creatures/wildlife.h"

namespace townsfolk::sim::fauna {

// Carries out what other modules ask of single creatures.
class Control final : public Creatures {
 public:
  // `stop_tree` aborts a creature's running tree.
  Control(Wildlife& wildlife, std::function<void(Slot)> stop_tree)
      : life_(wildlife), stop_tree_(std::move(stop_tree)) {}

  std::optional<CreatureInfo> find(proto::NpcId id) const override;
  void visit_from(proto::NpcId first,
                  const std::function<bool(const CreatureInfo&)>& visit) const override;

  void remove(proto::NpcId id) override;
  std::byte* edit_attributes(proto::NpcId id) override;
  void announce(proto::NpcEvent event) override { life_.events.push_back(std::move(event)); }
  void note(proto::NpcId id, std::string_view event, std::vector<Note::Field> fields) override;

  void hold(proto::NpcId id) override;
  void release(proto::NpcId id) override;
  void stop(proto::NpcId id) override;
  absl::Status move(proto::NpcId id, glm::vec3 to, float pace) override;
  absl::Status teleport(proto::NpcId id, glm::vec3 to) override;
  void face(proto::NpcId id, glm::vec2 point) override;
  void play(proto::NpcId id, proto::NameId animation) override;

 private:
  Slot slot_of(proto::NpcId id) const { return life_.slots.at(id); }
  CreatureInfo info_of(Slot slot) const;
  // Stops its body where it is now, without waiting for its beat.
  Body& halt(Slot slot);
  // Gives clients a new anchor for a body that stands still.
  void renew_anchor(Body& body, bool teleported);

  Wildlife& life_;
  std::function<void(Slot)> stop_tree_;
};

}  // namespace townsfolk::sim::fauna
