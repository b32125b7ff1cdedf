#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "server/host/instance/paced_simulation.h"
#include "server/host/pacing/load_controller.h"
#include "server/host/runtime/mailbox.h"

namespace townsfolk::host {

// Receives what an instance produces, on the instance's tick thread.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void publish(RoundOutput output) = 0;
};

// The load of an instance's tick thread, and the level of detail that its town has.
struct TickLoad {
  Load load;
  proto::SetDetail::Level detail = proto::SetDetail::Level::kUsual;
};

// One running town, or one district of a town: a simulation, a queue of commands, a sink and a
// store. It has no thread, socket or clock of its own. Its tick thread is whichever thread calls
// run_round().
class Instance {
 public:
  // The environment, the sink and the store must outlive the instance.
  Instance(const Environment& environment, const SimulationFactory& make,
           const sim::Options& options, Sink& sink, Store& store);

  // Queues a command for the next round. An order with a ticket other than 0 gets one Reply. Any
  // thread may call it.
  void submit(proto::Command command) { commands_.put(std::move(command)); }
  // Queues a request for answer_request(). It gets one Reply in the next round, which answers the
  // requests before it carries out the commands. Any thread may call it.
  void submit(std::uint64_t ticket, v1::Request request) {
    requests_.put({ticket, std::move(request)});
  }

  // Runs one round with all that was submitted, and gives the output to the store and the sink.
  void run_round(const RoundInput& input);

  // Only the tick thread may use it, between two rounds.
  PacedSimulation& town() { return town_; }
  const PacedSimulation& town() const { return town_; }

  // The load at the end of the last round. Any thread may call it.
  TickLoad load() const;
  // Adds the counters of the last round to `total`. Any thread may call it.
  void add_counters(sim::Counters& total) const;

 private:
  struct QueuedRequest {
    std::uint64_t ticket = 0;
    v1::Request request;
  };

  std::vector<proto::Command> take_commands();

  const Environment& environment_;
  Sink& sink_;
  Store& store_;
  PacedSimulation town_;
  Mailbox<proto::Command> commands_;
  Mailbox<QueuedRequest> requests_;
  // An instance that may not shed detail still measures its load, so that the frame rate drops.
  const bool may_shed_detail_;
  LoadController load_controller_;

  // Guards `load_` and `counters_`.
  mutable std::mutex mutex_;
  TickLoad load_;
  std::shared_ptr<const sim::Counters> counters_;
};

}  // namespace townsfolk::host
