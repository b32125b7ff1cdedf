#pragma once

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tools/bench/harness/temporary_folder.h"
#include "tools/bench/processes/process.h"

namespace townsfolk::bench {

// `tools/dev bench` builds the other revision, and passes its path.
inline std::string old_program() {
  const char* program = std::getenv("BENCH_OLD_PROGRAM");
  if (program == nullptr) throw std::runtime_error("run this benchmark with `tools/dev bench`");
  return program;
}

// The arguments with which the other revision writes the plain town. A revision that has no
// `--plain` writes only that town.
inline std::vector<std::string> plain_town_arguments(const std::string& folder, int npcs) {
  std::vector<std::string> arguments{"new", folder, "--npcs", std::to_string(npcs), "--json"};
  Process help(old_program(), {"new", "--help"});
  help.wait(60);
  if (help.output().find("--plain") != std::string::npos) arguments.emplace_back("--plain");
  return arguments;
}

// One of the two programs, with a folder of its own for its cache and its saves.
class Contender {
 public:
  explicit Contender(std::string program) : program_(std::move(program)) {}

  // Returns the program's path, and points the next child process at this contender's cache.
  const std::string& select() const {
    setenv("TOWNSFOLK_CACHE", (folder_.path() / "cache").c_str(), /*replace=*/1);
    return program_;
  }
  std::string state_folder() const { return folder_.path() / "state"; }

 private:
  std::string program_;
  TemporaryFolder folder_;
};

}  // namespace townsfolk::bench
