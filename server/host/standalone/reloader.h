#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "server/host/instance/host.h"
#include "server/host/standalone/file_store.h"
#include "server/host/standalone/town_options.h"

namespace townsfolk::host {

// Moves a town to a changed world. The reload thread reads the files, which is slow, and the tick
// thread then reloads the simulation between two rounds.
class Reloader {
 public:
  // `world` is the one that the town runs. Each new world gets a stream with `stream_options`.
  Reloader(const Host& host, const TownOptions& options, FileStore& store, WorldPointer world,
           stream::Options stream_options);

  // Asks for a reload, and returns the request's number, from 1. One reload may serve several
  // requests. Any thread may call it.
  std::uint64_t request() { return ++requested_; }
  // True while a world that was read waits for the tick thread. No other is read until then.
  bool is_pending() const { return pending_; }
  // Reads the world if a reload was requested, on the reload thread. Returns the files and folders
  // whose change should cause the next reload, or nothing if it did not read.
  std::optional<std::vector<std::filesystem::path>> load_if_requested();
  // Applies what was read to the town, on the tick thread, and returns the results.
  std::vector<ReloadResult> apply(PacedSimulation& town);

 private:
  struct Prepared {
    ReloadResult result;
    store::Recovered recovered;
  };

  Prepared prepare(const world::LoadResult& read) const;
  void change_world(PacedSimulation& town, ReloadResult& result, store::Recovered recovered);
  void log_refusal(const ReloadResult& result) const;

  const Host& host_;
  const TownOptions& options_;
  FileStore& store_;
  const stream::Options stream_options_;
  // The running world. The tick thread writes it only while `pending_` is true.
  WorldPointer world_;
  std::atomic<std::uint64_t> requested_ = 0;
  std::uint64_t served_ = 0;
  std::atomic<bool> pending_ = false;
  Mailbox<Prepared> prepared_;
};

// Formats a diagnostic as "file:line:column: message".
std::string line_of(const world::Diagnostic& diagnostic);
// Logs which NPCs the town's last reload kept, added and dropped.
void log_reload_report(const sim::Simulation& town, const store::Log& log);

}  // namespace townsfolk::host
