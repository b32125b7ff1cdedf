#include "server/host/instance/host.h"

#include <utility>

namespace townsfolk::host {

Host::Host(Environment environment, sim::Options options)
    : environment_(std::move(environment)), options_(std::move(options)) {}

// Making or destroying an instance can take seconds, so both happen outside the lock.
Host::Handle Host::add(const SimulationFactory& make, Sink& sink, Store& store) {
  std::list<Instance> added;
  const auto position = added.emplace(added.end(), environment_, make, options_, sink, store);
  const auto remove = [this, position](Instance*) {
    std::list<Instance> removed;
    const std::lock_guard lock(mutex_);
    removed.splice(removed.end(), instances_, position);
  };
  const std::lock_guard lock(mutex_);
  instances_.splice(instances_.end(), added);
  return {&*position, remove};
}

TickLoad Host::highest_load() const {
  const std::lock_guard lock(mutex_);
  TickLoad highest;
  for (const Instance& instance : instances_) {
    const TickLoad tick = instance.load();
    if (tick.load.ratio >= highest.load.ratio) highest = tick;
  }
  return highest;
}

sim::Counters Host::total_counters() const {
  const std::lock_guard lock(mutex_);
  sim::Counters total;
  for (const Instance& instance : instances_) instance.add_counters(total);
  return total;
}

}  // namespace townsfolk::host
