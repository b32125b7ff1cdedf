#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <vector>

#include "server/app/cluster/gateway_desk.h"
#include "server/app/cluster/gateway_players.h"
#include "server/app/metrics.h"
#include "server/app/shell.h"
#include "server/cluster/membership/member.h"
#include "server/cluster/replication/cell_merger.h"
#include "server/cluster/replication/cell_subscriptions.h"
#include "server/cluster/transport/inbox.h"

namespace townsfolk::app {

// Feeds a Stream from NATS, as a Service feeds one from its own tick. Once made, it belongs to the
// network's thread.
class Gateway {
 public:
  // Throws cluster::ClusterError.
  Gateway(cluster::Member& member, Shell& shell, Metrics& metrics, float player_speed_max_m_s);
  Gateway(const Gateway&) = delete;
  Gateway& operator=(const Gateway&) = delete;
  ~Gateway();

  stream::Stream& stream() { return *stream_; }
  // Takes in what has come, and sends the frames that are due. News wakes it too.
  void pump();
  // Of this process's districts, to which frames give way.
  void set_tick_strain(const TickStrain& strain) { tick_strain_ = strain; }
  void measure(std::vector<sim::Metric>& measures) const;

 private:
  enum class Kind : std::uint8_t { kCell, kTruth, kReplies };
  // One tick's true state, as far as it has come.
  struct Sample {
    proto::Truth truth;
    sim::DistrictSet whole;
  };

  stream::Options stream_options(float player_speed_max_m_s);
  void wake();
  void take(const proto::Command& command);
  void watch(cluster::Cell cell);
  void unwatch(cluster::Cell cell);
  bool is_at_hand(cluster::Cell cell) const;

  void read_inbox();
  void note_silences();
  proto::Tick tick_to_show() const;
  void apply(proto::Tick tick);
  void send_frames(proto::Tick ticks);
  void relay();
  void tell_the_cluster();
  void send_watch();

  cluster::Member& member_;
  Shell& shell_;
  Metrics& metrics_;
  const stream::CellGrid grid_;
  const sim::Layout layout_;
  cluster::ClusterStatus cluster_status_;
  // What the stream was last told.
  proto::Tick tick_;
  cluster::TownClock town_clock_;
  sim::DistrictSet live_;

  cluster::CellMerger merger_;
  cluster::CellSubscriptions cell_subscriptions_;
  std::unique_ptr<stream::Stream> stream_;
  GatewayPlayers players_;
  GatewayDesk desk_;
  // By the tick that they are of.
  std::map<proto::Tick, std::vector<cluster::CellUpdate>> update_;
  std::map<proto::Tick, Sample> samples_;
  bool watch_changed_ = false;
  bool told_wants_truth_ = false;
  proto::Tick watch_sent_at_ = 0;
  proto::Tick watch_asked_again_at_ = 0;
  std::vector<cluster::Cell> new_cells_;

  FrameShedder frame_shedder_;
  TickStrain tick_strain_;
  bool relaying_ = false;
  std::int64_t pass_us_ = 0;
  double lag_s_ = 0;
  Throttle close_warnings_{1'000'000};

  std::atomic<bool> woken_ = false;
  cluster::Inbox<Kind> inbox_;
  std::vector<cluster::Nats::Subscription> subscriptions_;
  std::map<cluster::Cell, std::array<cluster::Nats::Subscription, 2>> nats_cell_subscriptions_;
};

}  // namespace townsfolk::app
