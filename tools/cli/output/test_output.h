#pragma once

#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "tools/cli/output/json_output.h"
#include "tools/scenario/tests/failure.h"

// Prints the results of `townsfolk test` as text, JSON and JUnit XML.
namespace townsfolk::cli {

struct TestResult {
  std::string file;
  int line = 1;
  std::string name;
  double wall_s = 0;
  std::vector<scenario::Failure> failures;
};

// Whole lines: the result, and then each failure with its NPC's explanation.
std::string test_text(const TestResult& result);

Json test_json(const TestResult& result);

// Each error in `found` is written as a test that could not run.
void write_junit(std::span<const TestResult> results, const world::Diagnostics& found,
                 std::ostream& out);

}  // namespace townsfolk::cli
