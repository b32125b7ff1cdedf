#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "server/sim/simulation.h"
#include "server/store/files/options.h"
#include "server/store/files/worker.h"
#include "server/store/journal/log_file.h"

namespace townsfolk::store {

// Writes a recording, for the tick's thread. It does so in parts that each replay alone, and
// deletes the oldest to stay within its limit. If the disk fails, it says so and stops.
class Recorder {
 public:
  // Throws unless the file is new, empty or a recording that no server is writing.
  static void check_file(const std::filesystem::path& file);

  // An earlier recording of that name becomes FILE.1, or the next number. Throws.
  Recorder(Options options, Log log, Rules rules, const sim::Simulation& town);

  // Before the town does it, so that what crashes the town is in the recording.
  void add(const Entry& entry);
  // After. It adds the state's hash, unless that takes too much of a tick.
  void check(Check check, const sim::Simulation& town);
  void finish(const sim::Simulation& town);

  // Any thread may ask.
  bool working() const { return working_; }

 private:
  void open_part(Start start);
  void begin_next_part(const sim::Simulation& town);
  void flush();
  void stop(std::string_view cause);

  Options options_;
  Log log_;
  Rules rules_;
  bool is_first_part_ = true;
  StateStream unwritten_;
  std::int64_t hash_overruns_ = 0;
  std::atomic<bool> working_ = true;
  std::atomic<std::size_t> backlog_bytes_ = 0;
  // What the present part holds besides its Start.
  std::atomic<std::uint64_t> entry_bytes_ = 0;
  std::atomic<bool> changing_part_ = false;
  // The worker's, once the constructor has returned.
  std::optional<LogWriter> file_;
  std::optional<File> lock_;
  Worker worker_;
};

}  // namespace townsfolk::store
