#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/status.h>

#include <map>
#include <vector>

#include "tools/sdk/cpp/types.h"

namespace townsfolk::v1 {
class Doings;
class Frame;
class Leaves;
}  // namespace townsfolk::v1

namespace townsfolk::client {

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

  // Fails on a frame that breaks the protocol, after which the replica is of no further use.
  absl::Status apply(const v1::Frame& frame, const Welcome& welcome, Listener& listener);

 private:
  Body* body_of(proto::Handle handle);
  // Null if the handle is in use or out of range.
  Body* admit(proto::Handle handle);
  absl::Status apply_leaves(const v1::Leaves& leaves, Listener& listener);
  absl::Status apply_enters(const v1::Frame& frame, const Welcome& welcome);
  absl::Status apply_motions(const v1::Frame& frame);
  absl::Status apply_doings(const v1::Frame& frame, const Welcome& welcome);
  absl::Status announce(const v1::Frame& frame, Listener& listener);

  std::vector<Body> bodies_;  // By handle.
  absl::flat_hash_map<proto::NpcId, proto::Handle> npc_handles_;
  std::map<proto::Handle, OpenEvent> open_events_;
  // The bodies that entered in the frame being applied.
  std::vector<proto::Handle> entered_;
};

}  // namespace townsfolk::client
