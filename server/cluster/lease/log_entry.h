#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/cluster/lease/lease.h"
#include "server/sim/town/border_messages.h"

namespace townsfolk::cluster {

// An entry of the log. Once it is written, its travellers are the other district's, whoever dies.
// A district writes to itself what a checkpoint would miss: those it spawned, and lasting orders.
struct LogEntry {
  Stamp stamp;
  sim::DistrictId from = 0;
  sim::DistrictId to = 0;
  proto::Tick town_tick = 0;
  std::vector<sim::Traveller> travellers;
  // Each a v1::Order, to be obeyed after the travellers have come.
  std::vector<std::string> orders;
  // Of its sender's world, as in the config.
  std::uint64_t generation = 0;
  // In the log. It is not part of what is written.
  std::uint64_t sequence = 0;

  using Proto = pb::LogEntry;
};

void map_fields(sim::Traveller& value, pb::Traveller& message, Mapping mapping);
void map_fields(LogEntry& value, pb::LogEntry& message, Mapping mapping);

// A tick's log entries, each of which fits in a message.
class LogBatch {
 public:
  LogBatch(sim::DistrictId from, std::uint32_t districts, proto::Tick town_tick)
      : from_(from), districts_(districts), town_tick_(town_tick) {}

  void add(sim::DistrictId to, sim::Traveller traveller);
  void add(sim::DistrictId to, std::string order);
  void add_for_all(std::string order) { for_all_.push_back(std::move(order)); }
  // In the order in which they must be written.
  std::vector<LogEntry> take();

 private:
  LogEntry& with_room(sim::DistrictId to, std::size_t bytes);

  sim::DistrictId from_;
  std::uint32_t districts_;
  proto::Tick town_tick_;
  std::vector<std::string> for_all_;
  std::vector<LogEntry> log_entries_;
  std::vector<std::size_t> bytes_;
};

}  // namespace townsfolk::cluster
