#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

#include "proto/ids.h"

namespace townsfolk::store {

inline constexpr std::int64_t kRecordMegabytesDefault = 1000;

struct Options {
  // Each is empty where it is not wanted.
  std::filesystem::path state_folder;
  std::filesystem::path record_file;
  // All the parts of a recording together.
  std::uint64_t record_bytes_max = kRecordMegabytesDefault * 1'000'000;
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
