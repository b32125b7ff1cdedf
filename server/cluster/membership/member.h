#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "server/cluster/membership/join.h"
#include "server/cluster/membership/membership.h"
#include "server/cluster/transport/archive.h"

namespace townsfolk::cluster {

// One process's connections and its knowledge of the cluster. Its threads share it after it has
// joined.
struct Member {
  Member(std::unique_ptr<Nats> for_updates, std::unique_ptr<Nats> for_store, std::string cluster);

  // Returns the world that the cluster runs. Throws ClusterError, or Unavailable if it is worth
  // calling again.
  WorldPointer join_as_server(const JoinRequest& join_request, const StreamSettings& settings);
  // Throws ClusterError, or Unavailable if it is worth calling again.
  void join_as_gateway();
  // Throws ClusterError if the cluster is no longer the one that was joined. May throw Unavailable.
  void check_config();

  // The listener is called on NATS's thread after each heartbeat, until it is replaced.
  void on_heartbeat(std::function<void()> listener);
  ClusterStatus cluster_status() const;
  std::int64_t clock_us() const;

  std::unique_ptr<Nats> nats;
  // JetStream has a connection of its own. When a write hangs, as on a full disk, nats-server stops
  // reading that connection, and the town's updates must not wait behind it.
  std::unique_ptr<Nats> store;
  const Subjects subjects;
  Archive archive{*store, subjects};
  Membership membership;
  // Joining sets this member and those below it.
  ClusterConfig config;
  WorldSummary world_summary;
  // The list is empty in a gateway.
  Backups backups;
  std::uint64_t number = 0;

 private:
  void hear_heartbeat(std::string_view bytes);
  // Waits until every running holder has had time to be heard. Throws ClusterError if one of them
  // uses another format.
  void listen_for_holders() const;
  void finish_joining();

  std::int64_t listening_since_us_;
  std::atomic<std::int64_t> other_format_heard_at_us_ = INT64_MIN / 2;
  std::mutex listener_mutex_;
  std::function<void()> listener_;
  Nats::Subscription heartbeats_;
};

}  // namespace townsfolk::cluster
