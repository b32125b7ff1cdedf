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

// One process's place in a cluster, which its threads share once it has joined.
struct Member {
  Member(std::unique_ptr<Nats> for_updates, std::unique_ptr<Nats> for_store, std::string cluster);

  // These two may throw Unavailable, and are then worth calling again; and ClusterError.
  // The first gives the world that the cluster runs.
  WorldPointer join_as_server(const JoinRequest& join_request, const StreamSettings& settings);
  void join_as_gateway();
  // Throws ClusterError if the cluster is no longer the one that was joined, and Unavailable.
  void check_config();

  // It is called on NATS's thread after each heartbeat, until it is replaced.
  void on_heartbeat(std::function<void()> listener);
  ClusterStatus cluster_status() const;
  std::int64_t clock_us() const;

  std::unique_ptr<Nats> nats;
  // JetStream has a connection of its own. When a write hangs, as on a full disk, nats-server reads
  // no more from that connection, and the town's news must not wait behind it.
  std::unique_ptr<Nats> store;
  const Subjects subjects;
  Archive archive{*store, subjects};
  Membership membership;
  // From joining on.
  ClusterConfig config;
  WorldSummary world_summary;
  // Only a server has them.
  Backups backups;
  std::uint64_t number = 0;

 private:
  void hear_heartbeat(std::string_view bytes);
  // Waits until any running holder would have been heard. Throws ClusterError if one is of a
  // release with another format.
  void listen_for_holders() const;
  void finish_joining();

  std::int64_t listening_since_us_;
  std::atomic<std::int64_t> other_format_heard_at_us_ = INT64_MIN / 2;
  std::mutex listener_mutex_;
  std::function<void()> listener_;
  Nats::Subscription heartbeats_;
};

}  // namespace townsfolk::cluster
