#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "server/host/instance/instance.h"

namespace townsfolk::host {

// Owns the instances of one process, and what they share. Any thread may call it.
class Host {
 public:
  // Refers to an instance. When the handle is destroyed, the host removes that instance.
  using Handle = std::unique_ptr<Instance, std::function<void(Instance*)>>;

  Host(Environment environment, sim::Options options);

  // Makes an instance. It passes on any exception from `make`. The handle must not outlive the
  // host, the sink or the store.
  Handle add(const SimulationFactory& make, Sink& sink, Store& store);

  const Environment& environment() const { return environment_; }
  // The options of every simulation in this host.
  const sim::Options& simulation_options() const { return options_; }

  // The load of the busiest instance, or no load if there is none.
  TickLoad highest_load() const;
  // The sum of all instances' counters. The instances must be districts of one world.
  sim::Counters total_counters() const;

 private:
  const Environment environment_;
  sim::Options options_;
  mutable std::mutex mutex_;
  std::list<Instance> instances_;
};

}  // namespace townsfolk::host
