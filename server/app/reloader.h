#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "server/app/edition.h"
#include "server/app/file_watch.h"
#include "server/store/saves/change_copies.h"
#include "server/world/load.h"

namespace townsfolk::app {

using WorldPointer = std::shared_ptr<const world::World>;

std::string line_of(const world::Diagnostic& fault);

struct ReloadErrors {
  std::vector<std::string> lines;
  // There may be more than are listed.
  std::size_t count = 0;
};

struct ReloadOutcome {
  // Null if there were errors.
  std::shared_ptr<Edition> edition;
  ReloadErrors errors;
  // The last call of Reloader::ask() that came before the files were read.
  std::uint64_t asked_through = 0;
  store::Recovered recovered;
};

// Lists the errors in the log.
void log_refused_reload(const ReloadErrors& errors);

// Loads a world again when it is asked to, or its files are saved.
class Reloader {
 public:
  struct Options {
    bool watching = false;
    stream::Options for_streams;
    // These are called by look(). The second may throw store::StoreError.
    std::function<world::LoadResult(WorldPointer previous)> load;
    std::function<store::Recovered(const world::World& running, const world::World& next)> recover;
    std::function<void(ReloadOutcome)> finished;
  };

  Reloader(WorldPointer world, FileWatch::Time read_at, Options options);

  // Any thread may call it. Calls are numbered from 1, and one reload may serve several.
  std::uint64_t ask() { return ++asked_; }
  // Call it several times a second. It takes as long as loading does, so not between ticks.
  void look();
  // The tick's thread calls it for each outcome with an edition, and no reload begins until then.
  // `taken_up` is the edition's world, or null if the town stays as it was.
  void settle(WorldPointer taken_up);

 private:
  void reload();
  ReloadOutcome prepare(const WorldPointer& loaded) const;

  WorldPointer world_;
  Options options_;
  FileWatch watch_;
  std::atomic<std::uint64_t> asked_ = 0;
  std::uint64_t served_ = 0;
  std::atomic<bool> waiting_for_tick_ = false;
};

}  // namespace townsfolk::app
