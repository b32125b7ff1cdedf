#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/cluster/lease/lease.h"
#include "server/sim/town/border_messages.h"

namespace townsfolk::cluster {

// An entry of the log. Once it is written, its travellers belong to the district `to`, even if a
// server dies. A district writes to itself what its last checkpoint lacks: the NPCs that it
// spawned, and durable orders.
struct LogEntry {
  Stamp stamp;
  sim::DistrictId from = 0;
  sim::DistrictId to = 0;
  proto::Tick town_tick = 0;
  std::vector<sim::Traveller> travellers;
  // Each is a v1::Order, which is carried out after the travellers have arrived.
  std::vector<std::string> orders;
  // The generation in the sender's config.
  std::uint64_t generation = 0;
  // The entry's sequence number in the log. It is not part of the stored record.
  std::uint64_t sequence = 0;

  using Proto = pb::LogEntry;
};

void map_fields(sim::Traveller& value, pb::Traveller& message, Mapping mapping);
void map_fields(LogEntry& value, pb::LogEntry& message, Mapping mapping);

// Collects one tick's travellers and orders into log entries that each fit in a message.
class LogBatch {
 public:
  LogBatch(sim::DistrictId from, std::uint32_t districts, proto::Tick town_tick)
      : from_(from), districts_(districts), town_tick_(town_tick) {}

  void add(sim::DistrictId to, sim::Traveller traveller);
  void add(sim::DistrictId to, std::string order);
  void add_for_all(std::string order) { for_all_.push_back(std::move(order)); }
  // Returns the entries in the order in which they must be written.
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
