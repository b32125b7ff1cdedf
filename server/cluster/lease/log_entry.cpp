#include "server/cluster/lease/log_entry.h"

#include <algorithm>

#include "server/cluster/transport/field_mapping.h"

namespace townsfolk::cluster {

void map_fields(sim::Traveller& value, pb::Traveller& message, Mapping mapping) {
  TOWNSFOLK_MAP(id, tick, entry, name, position, build, state);
  check_position(value.position, mapping);
}

void map_fields(LogEntry& value, pb::LogEntry& message, Mapping mapping) {
  TOWNSFOLK_MAP(stamp, from, to, town_tick, travellers, orders, generation);
  check_district(value.from, mapping);
  check_district(value.to, mapping);
  check_tick(value.town_tick, mapping);
}

LogEntry& LogBatch::with_room(sim::DistrictId to, std::size_t bytes) {
  std::size_t index = log_entries_.size();
  while (index > 0 && log_entries_[index - 1].to != to) --index;
  if (index == 0 || bytes_[index - 1] + bytes > kMessageBytesMax) {
    log_entries_.push_back({.from = from_, .to = to, .town_tick = town_tick_});
    bytes_.push_back(0);
    index = log_entries_.size();
  }
  bytes_[index - 1] += bytes;
  return log_entries_[index - 1];
}

void LogBatch::add(sim::DistrictId to, sim::Traveller traveller) {
  if (traveller.state.size() > kMessageBytesMax) traveller.leave_state_behind();
  with_room(to, sizeof traveller + traveller.name.size() + traveller.state.size())
      .travellers.push_back(std::move(traveller));
}

void LogBatch::add(sim::DistrictId to, std::string order) {
  with_room(to, sizeof(std::uint64_t) + order.size()).orders.push_back(std::move(order));
}

// A district's entries to itself go first, because the entries to others may take the same NPCs
// away. But an order for all districts goes to this district last. If the holder dies part of the
// way through, its successor can then accept that order again.
std::vector<LogEntry> LogBatch::take() {
  std::ranges::stable_partition(log_entries_,
                                [&](const LogEntry& log_entry) { return log_entry.to == from_; });
  std::vector<LogEntry> taken = std::exchange(log_entries_, {});
  bytes_.clear();
  for (std::uint32_t step = 1; step <= districts_; ++step) {
    for (const std::string& order : for_all_) add((from_ + step) % districts_, order);
  }
  std::ranges::move(std::exchange(log_entries_, {}), std::back_inserter(taken));
  bytes_.clear();
  for_all_.clear();
  return taken;
}

}  // namespace townsfolk::cluster
