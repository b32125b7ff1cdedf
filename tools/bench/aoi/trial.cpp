#include "tools/bench/aoi/trial.h"

#include <algorithm>

#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/measures.h"

namespace townsfolk::bench {
namespace {

// A checksum that ignores order, and in which a leave cancels an enter.
std::uint64_t net_checksum(std::span<const aoi::Event> events) {
  std::uint64_t sum = 0;
  for (const aoi::Event& event : events) {
    const std::uint64_t pair = combine(event.observer, event.entity);
    sum += event.change == aoi::Change::kEnter ? pair : -pair;
  }
  return sum;
}

}  // namespace

InterestTrial::InterestTrial(const InterestWorkload& workload, const Make& make)
    : walkers_(workload), method_(make(walkers_)) {}

double InterestTrial::tick_ms() {
  walkers_.advance();
  std::span<const aoi::Event> events;
  const double ms = time_ms([&] { events = method_->tick(walkers_); });
  checksums_.push_back(net_checksum(events));
  events_ += events.size();
  return ms;
}

void InterestTrial::skip(int ticks) {
  for (int tick = 0; tick < ticks; ++tick) tick_ms();
}

void InterestTrial::run(int ticks) {
  skip(1);
  for (int tick = 0; tick < ticks; ++tick) times_ms_.push_back(tick_ms());
}

double InterestTrial::median_ms() const { return median_of(times_ms_); }

double InterestTrial::events_per_tick() const {
  return static_cast<double>(events_) / static_cast<double>(checksums_.size());
}

bool InterestTrial::agrees_with(const InterestTrial& other) const {
  const auto [mine, theirs] = std::ranges::mismatch(checksums_, other.checksums_);
  return mine == checksums_.end() || theirs == other.checksums_.end();
}

}  // namespace townsfolk::bench
