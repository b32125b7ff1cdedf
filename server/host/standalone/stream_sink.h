#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "server/host/clients/frame_sender.h"
#include "server/host/clients/request_handler.h"
#include "server/host/standalone/loaded_world.h"

namespace townsfolk::host {

// Connects an instance to a stream in the same process. Each round's output goes from the tick
// thread to the network thread, and the clients' requests go the other way.
class StreamSink final : public Sink, private TownBackend {
 public:
  struct Reloading {
    // Whether the world's files are watched for changes.
    bool watching = false;
    // Asks for a reload, and returns the request's number: see ReloadResult::last_request.
    std::function<std::uint64_t()> request;
  };

  StreamSink(const Host& host, Reloading reloading)
      : host_(host), reloading_(std::move(reloading)) {}

  // Returns these options with the callbacks that pass commands and requests to the instance.
  stream::Options connect(stream::Options options);
  // Call it once, before any client connects. `first` is the output of the instance's first round.
  void open(Instance& instance, std::shared_ptr<LoadedWorld> loaded, RoundOutput first);

  // Called on the tick thread, after the instance was reloaded or the reload was refused.
  void add_reload(ReloadResult result) { pending_reloads_.push_back(std::move(result)); }
  void publish(RoundOutput output) override;
  // Gives nothing unless a client waits for a sample of the true state. Any thread may call it.
  std::optional<proto::TruthScope> truth_wanted() const;

  // Only the network thread may call the functions below.

  stream::Stream& stream() { return *stream_; }
  const proto::WorldInfo& world_info() const { return loaded_->info; }
  // The counters of the last round that the stream has seen. They match world_info().
  const sim::Counters& counters() const { return *counters_; }
  const OverloadReport& overload() const { return frames_->overload(); }

 private:
  struct Delivery {
    // The reloads that came before the round.
    std::vector<ReloadResult> reloads;
    RoundOutput output;
  };
  struct ReloadRequest {
    std::uint64_t number = 0;
    std::uint64_t ticket = 0;
  };

  const Outline& outline() const override { return loaded_->outline; }
  void write_status(v1::Status& status) const override;
  void submit(std::uint64_t ticket, const v1::Request& request) override;

  void deliver();
  void apply(const ReloadResult& reload);
  void apply(RoundOutput& output);

  const Host& host_;
  const Reloading reloading_;
  std::vector<ReloadResult> pending_reloads_;
  Mailbox<Delivery> deliveries_;
  mutable std::mutex truth_mutex_;
  std::optional<proto::TruthScope> truth_wanted_;

  // After open(), only the network thread uses the members below.

  Instance* instance_ = nullptr;
  std::shared_ptr<LoadedWorld> loaded_;
  std::unique_ptr<stream::Stream> stream_;
  std::optional<RequestHandler> requests_;
  std::optional<FrameSender> frames_;
  std::deque<ReloadRequest> reload_requests_;
  // The fields of the status that are about reloads.
  v1::Status reload_status_;
  std::shared_ptr<const sim::Counters> counters_;
  Pace pace_;
  std::vector<TickTimes> ticks_this_second_;
  std::vector<TickTimes> ticks_last_second_;
};

}  // namespace townsfolk::host
