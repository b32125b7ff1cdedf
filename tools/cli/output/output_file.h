#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <optional>
#include <string>

#include "tools/cli/framework/command.h"

namespace townsfolk::cli {

// An optional output file. It is opened before the run, so that a bad path wastes no time.
class OutputFile {
 public:
  explicit OutputFile(const std::optional<std::string>& path) : path_(path.value_or("")) {
    if (path) stream_.open(path_);
  }

  std::ostream& stream() { return stream_; }
  // Prints the cause of a failure.
  bool flush() {
    if (stream_.is_open()) stream_.flush();
    if (stream_.fail()) fail(fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
    return !stream_.fail();
  }

 private:
  std::string path_;
  std::ofstream stream_;
};

}  // namespace townsfolk::cli
