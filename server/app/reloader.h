#pragma once

#include <absl/status/status.h>

#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "server/app/file_watch.h"
#include "server/world/load.h"

namespace townsfolk::app {

using WorldPointer = std::shared_ptr<const world::World>;

struct ReloadErrors {
  std::vector<std::string> lines;
  // There may be more than are listed.
  std::size_t count = 0;
};

// Loads a world again whenever its files are saved, on a thread of its own.
class Reloader {
 public:
  // All are called on that thread.
  struct Calls {
    std::function<world::LoadResult(WorldPointer previous)> load;
    // May refuse the world.
    std::function<absl::Status(WorldPointer)> loaded;
    std::function<void(ReloadErrors)> failed;
  };

  Reloader(WorldPointer world, FileWatch::Time read_at, Calls calls);

 private:
  void reload();

  WorldPointer world_;
  Calls calls_;
  FileWatch watch_;
  std::jthread thread_;
};

}  // namespace townsfolk::app
