#pragma once

#include <atomic>
#include <cstdint>

#include "server/cluster/membership/member.h"
#include "server/cluster/persistence/jetstream_worker.h"
#include "server/host/instance/host.h"

namespace townsfolk::cluster {

// Totals over all the districts that a server has held. Any thread may use them.
struct DistrictTotals {
  std::atomic<std::uint64_t> npcs_arrived = 0;
  std::atomic<std::uint64_t> npcs_left = 0;
  std::atomic<std::uint64_t> ticks_skipped = 0;
};

// What all the districts of one server have in common.
struct DistrictSettings {
  Member& member;
  host::Host& host;
  WorldPointer world;
  DistrictTotals& totals;
  proto::Tick checkpoint_every_ticks = 0;
  // Whether this server has keys, and so asks its clients for tokens.
  bool has_keys = false;
};

// The state that the parts of one running district share. Only its tick thread may use it.
struct DistrictContext {
  const DistrictSettings& settings;
  Member& member;
  JetStreamWorker& worker;
  const sim::District area;
  // The epoch of the lease under which the district runs.
  const std::uint64_t epoch;
  // Set once the district is restored.
  host::Instance* instance = nullptr;

  // The stream's tick in the current round.
  proto::Tick tick = 0;
  // False while the lease may have run out. The district then takes no requests, and hands over no
  // NPCs.
  bool lease_is_sure = false;
  // True once the lease is about to be released. The district still takes what is sent to it.
  bool releasing = false;
  // The cluster's status at the start of the current round.
  ClusterStatus status;

  const sim::Simulation& simulation() const { return instance->town().simulation(); }
  sim::Border& border() const { return instance->town().border(); }
};

}  // namespace townsfolk::cluster
