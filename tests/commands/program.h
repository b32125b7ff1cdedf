#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tools/bench/processes/process.h"

// Runs `townsfolk` as a user does.
namespace townsfolk {

struct Ran {
  int status;
  std::string output;
  std::string errors;
};

inline Ran run_program(const std::vector<std::string>& arguments) {
  bench::Process process(arguments);
  const int status = process.wait(300).status;
  return {status, process.output(), process.errors()};
}

// The command must succeed.
inline nlohmann::json result_of(std::vector<std::string> arguments) {
  arguments.emplace_back("--json");
  const Ran ran = run_program(arguments);
  EXPECT_EQ(ran.status, 0) << ran.errors << ran.output;
  return nlohmann::json::parse(ran.output);
}

}  // namespace townsfolk
