#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "proto/motion_codec.h"
#include "tools/sdk/cpp/types.h"

namespace townsfolk::client {

class Message;

// All that is in one client's view. Pointers into it last until the next frame.
class Replica {
 public:
  const Body* find_npc(proto::NpcId id) const;
  std::size_t npc_count() const { return npc_handles_.size(); }
  template <typename Visit>
  void for_each_body(Visit visit) const {
    for (const Body& body : bodies_) {
      if (body.kind != Body::Kind::kNone) visit(body);
    }
  }
  const std::map<proto::Handle, OpenEvent>& open_events() const { return open_events_; }
  const Properties& world_properties() const { return world_properties_; }

  // Throws BrokenProtocol. After that, only clear() may be called.
  void apply(const Message& frame, const Welcome& welcome, std::optional<double> drawn_tick,
             Listener& listener);
  // Reports that each object leaves with kViewEnded, and that the world's properties become unset.
  void clear(Listener& listener);

 private:
  struct ChangedProperty {
    const Body* body;
    const std::string* name;
    proto::PropertyValue value;
  };

  Body& body_of(std::uint64_t handle);
  void prefetch(std::uint64_t handle, std::size_t first_byte, std::size_t end_byte) const;
  void admit(proto::Handle handle);
  void apply_leaves(const Message& leaves, Listener& listener);
  void apply_enters(const Message& frame, const Welcome& welcome);
  void apply_motions(const std::vector<proto::Motion>& motions, std::optional<double> drawn_tick);
  void apply_doings(const Message& frame, const Welcome& welcome);
  void apply_feelings(const Message& feelings, const Welcome& welcome);
  std::vector<ChangedProperty> apply_properties(const Message& frame, const Welcome& welcome);
  void announce(const Message& frame, const std::vector<ChangedProperty>& properties,
                Listener& listener);

  std::vector<Body> bodies_;  // By handle.
  std::unordered_map<proto::NpcId, proto::Handle> npc_handles_;
  std::map<proto::Handle, OpenEvent> open_events_;
  Properties world_properties_;
  // The handles that entered in the current frame, and that the listener does not know yet.
  std::vector<proto::Handle> entered_;
};

}  // namespace townsfolk::client
