#pragma once

#include <memory>
#include <span>
#include <string>

#include "proto/world_info.h"
#include "server/host/clients/frame_sender.h"

namespace townsfolk::host {
class StandaloneTown;
}

namespace townsfolk::app {

class Security;

// Writes the page at /metrics, in Prometheus's text format. docs/serving.md lists the metrics.
class Metrics {
 public:
  // The objects that one page is read from.
  struct Sources {
    const proto::WorldInfo& world;
    const stream::Stream& stream;
    const host::OverloadReport& overload;
    // Null in a process that is only a gateway. Its page then has nothing about ticks or NPCs.
    const sim::Counters* town = nullptr;
    std::span<const sim::Metric> more;
  };

  Metrics();
  ~Metrics();

  // Makes the environment report the times of ticks and frames to this object.
  void observe(host::Environment& environment);

  // Only the network thread may call it.
  std::string text(const Sources& sources, const Security& security) const;
  // The page of a single server. Only the network thread may call it.
  std::string text(host::StandaloneTown& town, const Security& security) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace townsfolk::app
