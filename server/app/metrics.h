#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "proto/world_info.h"
#include "server/app/overload.h"
#include "server/app/tick_report.h"
#include "server/stream/stream.h"

namespace townsfolk::app {

class Security;

// What /metrics serves; docs/serving.md lists it. One thread records and reads.
class Metrics {
 public:
  // A gateway has no town, and shows nothing of one.
  explicit Metrics(bool has_town = true);
  ~Metrics();

  void record_tick(const TickReport& report);
  // In place of the last tick's, where a server has several districts.
  void record_town(sim::Counters counters);
  void record_stream_pass(std::int64_t duration_us);
  void record_overload(const OverloadReport& report);

  // In Prometheus's text format.
  std::string text(const proto::WorldInfo& world, const stream::Stream& stream,
                   const Security& security, std::span<const sim::Metric> more = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace townsfolk::app
