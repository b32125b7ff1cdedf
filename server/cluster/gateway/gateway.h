#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <vector>

#include "server/cluster/gateway/cluster_backend.h"
#include "server/cluster/gateway/gateway_avatars.h"
#include "server/host/clients/frame_sender.h"

namespace townsfolk::cluster {

// Feeds a stream with the districts' updates from NATS, as a StreamSink feeds one from an instance.
// Once it is made, only the network thread may use it.
class Gateway {
 public:
  // It adds its own callbacks to `options`. `has_keys` says whether this process can check tokens.
  // Throws ClusterError.
  Gateway(Member& member, const host::Host& host, stream::Options options, bool has_keys);
  Gateway(const Gateway&) = delete;
  Gateway& operator=(const Gateway&) = delete;
  ~Gateway();

  stream::Stream& stream() { return *stream_; }
  // Reads the messages that have come, and sends the frames that are due. Call it regularly.
  // Heartbeats, replies and requests also cause a call.
  void poll();
  const host::OverloadReport& overload() const { return frames_.overload(); }
  void measure(std::vector<sim::Metric>& measures) const;

 private:
  enum class Kind : std::uint8_t { kCell, kTruth, kReplies };
  // The parts of one tick's true state that have come so far.
  struct Sample {
    proto::Truth truth;
    // The districts whose last part has come.
    sim::DistrictSet complete;
  };

  std::unique_ptr<stream::Stream> make_stream(stream::Options options, bool has_keys);
  void wake();
  void submit(const proto::Command& command);
  void watch(Cell cell);
  void unwatch(Cell cell);
  bool is_ready(Cell cell) const;

  void read_inbox();
  void update_live_districts();
  proto::Tick tick_to_show() const;
  void apply(proto::Tick tick);
  void send_frames(proto::Tick ticks);
  void publish();
  void send_watch();

  Member& member_;
  const host::Environment& environment_;
  const stream::CellGrid grid_;
  const sim::Layout layout_;
  ClusterStatus status_;
  // The last tick that the stream was given.
  proto::Tick tick_;
  // The town's clock at `tick_`.
  TownClock town_clock_;
  // The districts that were running at `tick_`.
  sim::DistrictSet live_;

  CellMerger merger_;
  CellSubscriptions cells_;
  std::unique_ptr<stream::Stream> stream_;
  GatewayAvatars avatars_{member_, cells_, stream_->avatars()};
  ClusterBackend backend_;
  host::RequestHandler requests_{*stream_, backend_};
  host::FrameSender frames_;
  // Cell updates that wait for their tick.
  std::map<proto::Tick, std::vector<CellUpdate>> updates_;
  std::map<proto::Tick, Sample> samples_;
  bool watch_changed_ = false;
  bool truth_requested_ = false;
  proto::Tick watch_sent_at_ = 0;
  proto::Tick copies_requested_at_ = 0;
  std::vector<Cell> new_cells_;
  double lag_s_ = 0;

  std::atomic<bool> woken_ = false;
  Inbox<Kind> inbox_;
  std::vector<Nats::Subscription> subscriptions_;
  std::map<Cell, std::array<Nats::Subscription, 2>> subscriptions_by_cell_;
};

}  // namespace townsfolk::cluster
