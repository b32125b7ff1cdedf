#pragma once

#include <absl/status/status.h>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "server/host/standalone/reloader.h"
#include "server/host/standalone/stream_sink.h"

namespace townsfolk::host {

// A whole town in one process: an instance with a StreamSink, a FileStore and a Reloader. The
// caller supplies the threads. The tick thread runs the rounds, the network thread uses the sink,
// and the reload thread reads the world again. One thread may also do all three in turn.
class StandaloneTown {
 public:
  // The host and `options` must outlive the town. The town adds its own callbacks to
  // `stream_options`.
  StandaloneTown(Host& host, const TownOptions& options, stream::Options stream_options);

  // Restores the saved town or makes a new one, and runs its first round. Call the other functions
  // only after it has succeeded.
  absl::Status start();
  // Runs one round, on the tick thread.
  void run_round(Pacer::Start schedule);
  // Call it after the last round. It calls `all_answered` once the last answers are posted to the
  // network thread, and then saves the town.
  absl::Status finish(const std::function<void()>& all_answered);

  // Use it only while no round is running.
  const PacedSimulation& town() const { return instance_->town(); }
  StreamSink& sink() { return sink_; }
  Reloader& reloader() { return *reloader_; }
  // The metrics of the store. Any thread may call it.
  std::vector<sim::Metric> measures() const { return store_->measures(); }

 private:
  absl::Status start_or_throw();
  std::unique_ptr<sim::Simulation> restore_or_create(const sim::Options& options,
                                                     WorldPointer& world);
  bool are_current(const world::Sources& sources) const;
  WorldPointer load_changed_world(WorldPointer saved);
  void resume(const WorldPointer& changed_world, store::Recovered recovered);
  void open(std::shared_ptr<LoadedWorld> loaded, bool restored);

  Host& host_;
  const store::Log& log_ = host_.environment().log;
  const TownOptions& options_;
  StreamSink sink_;
  stream::Options stream_options_;
  std::optional<FileStore> store_;
  Host::Handle instance_;
  std::optional<Reloader> reloader_;
};

}  // namespace townsfolk::host
