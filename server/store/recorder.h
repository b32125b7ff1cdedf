#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "server/sim/simulation.h"
#include "server/store/log_file.h"
#include "server/store/options.h"
#include "server/store/worker.h"

namespace townsfolk::store {

// Writes a recording, for the tick's thread. If the disk fails, it says so and stops.
class Recorder {
 public:
  // Throws unless the file is new, empty or a recording that no server is writing.
  static void check_file(const std::filesystem::path& file);

  // An earlier recording of that name becomes FILE.1, or the next that is free. Throws.
  Recorder(const Options& options, Log log, const Rules& rules, const sim::Simulation& town);

  // Before the town does it, so that what crashes the town is in the recording.
  void add(const Entry& entry);
  // After. It adds the state's hash, unless that takes too much of a tick.
  void check(Check check, const sim::Simulation& town);
  void finish(const sim::Simulation& town);

  // Any thread may ask.
  bool working() const { return working_; }

 private:
  void flush();
  void stop(std::string_view cause);

  Log log_;
  bool in_line_;
  StateStream unwritten_;
  std::int64_t hash_overruns_ = 0;
  std::atomic<bool> working_ = true;
  std::atomic<std::size_t> backlog_bytes_ = 0;
  std::optional<LogWriter> file_;
  std::optional<File> lock_;
  Worker worker_;
};

}  // namespace townsfolk::store
