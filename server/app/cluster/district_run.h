#pragma once

#include <memory>
#include <vector>

#include "server/app/cluster/holder_desk.h"
#include "server/app/overload.h"
#include "server/cluster/replication/cell_watchers.h"
#include "server/cluster/replication/players.h"
#include "server/cluster/transport/inbox.h"

namespace townsfolk::app {

// One district's ticks under one lease: what comes in before each, and what goes out after.
class DistrictRun {
 public:
  struct Terms {
    cluster::DistrictId district = 0;
    std::uint64_t epoch = 0;
    bool guarded = false;
  };
  struct Round {
    // Without their changes.
    std::vector<TickReport> reports;
    TickStrain strain;
    std::uint32_t arrived = 0;
    std::uint32_t left = 0;
  };

  DistrictRun(cluster::Member& member, cluster::JetStreamWorker& worker, Terms terms,
              const TownMaker& make, const sim::Options& options);
  DistrictRun(const DistrictRun&) = delete;
  DistrictRun& operator=(const DistrictRun&) = delete;

  // One tick of the stream. While the lease is in doubt, it obeys nobody and hands nobody on.
  Round run_round(proto::Tick tick, bool lease_is_sure);
  // From now on it tells the others to send it nothing, but still obeys what comes.
  void give_notice() { leaving_ = true; }
  const PacedTown& town() const { return town_; }

 private:
  enum class Kind : std::uint8_t { kWatch, kPlayers, kAsks, kFringe, kFullPlaces };

  void subscribe();
  void read(Kind kind, const std::string& bytes);
  bool minds(const proto::PlaceAvatar& player) const;
  proto::Tick follow_town_clock();
  void set_town_clock_if_changed();
  void publish(const TickReport& last);
  std::uint32_t send_off(cluster::LogBatch& log_entries);
  void tell_neighbours();
  void send_heartbeat(std::span<const TickReport> reports);

  cluster::Member& member_;
  cluster::JetStreamWorker& worker_;
  const Terms terms_;
  const sim::District district_;
  PacedTown town_;
  sim::Border& border_ = town_.border();
  const bool keeps_creatures_;
  cluster::CellFeed feed_;
  cluster::CellWatchers cell_watchers_{member_.world_summary, terms_.district, feed_};
  cluster::RemotePlayers players_;
  HolderDesk desk_{member_, terms_.district, town_, feed_};
  DetailShedder detail_shedder_;

  // Of the round.
  proto::Tick tick_ = 0;
  bool sure_ = false;
  cluster::ClusterStatus cluster_status_;
  std::vector<proto::Command> commands_;

  bool leaving_ = false;
  cluster::Heartbeat heartbeat_;
  proto::Tick fringe_told_at_ = 0;
  proto::Tick places_told_at_ = 0;

  cluster::Inbox<Kind> inbox_;
  std::vector<cluster::Nats::Subscription> subscriptions_;
};

}  // namespace townsfolk::app
