#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "server/sim/town/town.h"

namespace townsfolk::saved {
class Attributes;
}

namespace townsfolk::sim {

// Each entity's attributes, laid out as Program::initial_attributes() is.
class Attributes {
 public:
  // Each entity's attributes at a cut.
  struct Captured {
    const std::byte* of(Slot entity) const { return own.data() + entity.index() * stride; }

    const std::vector<std::byte>& own;
    std::size_t stride;
  };

  explicit Attributes(Town& town);

  Captured capture(Cut& cut) const { return {cut.copy(own_), initial_.size()}; }

  std::byte* of(Slot npc) { return own_.data() + npc.index() * initial_.size(); }
  const std::byte* of(Slot npc) const { return own_.data() + npc.index() * initial_.size(); }
  // Gives the slot the attributes of birth again.
  void reset(Slot npc);

  // Call it on the main thread after anything has written to of(). It tells the clients and the
  // conditions that depend on an attribute which has changed.
  void notice_changes(Slot entity) {
    if (!watched_.empty() && !town_.entities.is_creature(entity)) compare_watched(entity);
  }
  bool has_watched() const { return !watched_.empty(); }

  // An attribute of this NPC that a watched condition reads has changed.
  Signal<Slot> condition_input_changed;

 private:
  struct Watched {
    behaviour::VariableLayout slot;
    // Where its last value lies among an NPC's.
    std::size_t seen_offset = 0;
    std::optional<proto::PropertyId> property;
    bool is_condition_input = false;
  };

  void add_section();
  void load(Slot npc, const saved::Attributes& in, const SnapshotReader& reader);
  void list_watched();
  Watched& watch(const behaviour::VariableLayout& slot);
  void draw_start_values(Slot npc);
  void remember_watched(Slot npc);
  void compare_watched(Slot npc);

  Town& town_;
  std::span<const std::byte> initial_;
  std::vector<std::byte> own_;
  std::vector<Watched> watched_;
  // The last values of the watched attributes, `seen_stride_` bytes for each NPC.
  std::vector<std::byte> seen_;
  std::size_t seen_stride_ = 0;
};

}  // namespace townsfolk::sim
