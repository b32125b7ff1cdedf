#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

#include "proto/ids.h"

namespace townsfolk::store {

struct Options {
  // Each is empty where it is not wanted.
  std::filesystem::path state_folder;
  std::filesystem::path record_file;
  // Ticks of real time, whatever the town's pace.
  proto::Tick save_every_ticks = 60 * proto::kTicksPerSecond;
  // A restore runs the ticks since the last save again, so one is due once they have taken this.
  std::int64_t replay_max_us = 1'500'000;
  // For tests: no thread, child, clock or wait for the disk. All is written by whoever calls.
  bool in_line = false;
};

// Any thread may call these.
struct Log {
  std::function<void(std::string_view)> info;
  std::function<void(std::string_view)> warning;
};

}  // namespace townsfolk::store
