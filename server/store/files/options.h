#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

#include "proto/ids.h"

namespace townsfolk::store {

inline constexpr std::int64_t kRecordMegabytesDefault = 1000;

struct Options {
  // The path is empty if the town is not saved.
  std::filesystem::path state_folder;
  // The path is empty if the town is not recorded.
  std::filesystem::path record_file;
  // The limit for all the parts of a recording together.
  std::uint64_t record_bytes_max = kRecordMegabytesDefault * 1'000'000;
  // The time between saves, in ticks of real time, whatever the town's pace.
  proto::Tick save_every_ticks = 60 * proto::kTicksPerSecond;
  // For tests: the caller's thread does all the writing, with no clock or sync.
  bool in_line = false;
};

// Where the store reports. Any thread may call either function.
struct Log {
  std::function<void(std::string_view)> info;
  std::function<void(std::string_view)> warning;
};

}  // namespace townsfolk::store
