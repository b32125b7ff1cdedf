#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "server/sim/simulation.h"
#include "server/store/files/options.h"
#include "server/store/files/worker.h"
#include "server/store/journal/log_file.h"

namespace townsfolk::store {

// Writes a recording for the tick's thread. Each part of the recording can be replayed alone, and
// the oldest parts are deleted to stay within the limit. If the disk fails, it logs that and stops.
class Recorder {
 public:
  // Throws unless the file is new, empty or a recording that no server is writing.
  static void check_file(const std::filesystem::path& file);

  // An earlier recording of that name becomes FILE.1, or the next free number. Throws StoreError.
  Recorder(Options options, Log log, Rules rules, const sim::Simulation& town);

  // Call it before the town applies the entry, so that an entry which crashes the town is recorded.
  void add(const Entry& entry);
  // Call it after the town has applied an entry. It adds the state's hash, unless hashing takes too
  // much of a tick.
  void check(Check check, const sim::Simulation& town);
  void finish(const sim::Simulation& town);

  // Any thread may call it.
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
  // The size of the current part, without its Start entry.
  std::atomic<std::uint64_t> entry_bytes_ = 0;
  std::atomic<bool> changing_part_ = false;
  // Only the worker uses the file and its lock, once the constructor has returned.
  std::optional<LogWriter> file_;
  std::optional<File> lock_;
  Worker worker_;
};

}  // namespace townsfolk::store
