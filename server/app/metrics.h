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
  Metrics();
  ~Metrics();

  void record_tick(const TickReport& report);
  void record_stream_pass(std::int64_t duration_us);
  void record_overload(const OverloadReport& report);

  // In Prometheus's text format.
  std::string text(const proto::WorldInfo& world, const stream::Stream& stream,
                   const Security& security, std::span<const sim::Measure> more = {}) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace townsfolk::app
