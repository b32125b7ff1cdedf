// One program for all the targets: `fuzz NAME CORPUS [LIBFUZZER_ARGS]`. tools/scripts/fuzz runs it.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "tests/fuzz/engine/mutations.h"
#include "tests/fuzz/targets/target.h"

namespace townsfolk::fuzz {
namespace {

const Target* chosen = nullptr;

void write_seeds(const std::filesystem::path& corpus) {
  int number = 0;
  for (const auto& inputs :
       {chosen->seeds(), read_folder("tests/fuzz/findings/" + std::string(chosen->name))}) {
    for (const std::string& input : inputs) {
      std::ofstream(corpus / ("seed-" + std::to_string(++number)), std::ios::binary) << input;
    }
  }
}

// With no such name, it lists the names.
void choose_target(int& argc, char**& argv) {
  const auto found = std::ranges::find(targets(), argc > 2 ? argv[1] : "", &Target::name);
  if (found == targets().end()) {
    for (const Target& target : targets()) std::cout << target.name << '\n';
    std::exit(argc == 1 ? 0 : 2);
  }
  chosen = &*found;
  // What the tests' helpers assert is a finding too.
  GTEST_FLAG_SET(throw_on_failure, true);
  if (std::filesystem::is_directory(argv[2])) write_seeds(argv[2]);
  argv[1] = argv[0];
  ++argv;
  --argc;
}

}  // namespace
}  // namespace townsfolk::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t size_max);

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  townsfolk::fuzz::choose_target(*argc, *argv);
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  townsfolk::fuzz::chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t size_max,
                                    unsigned seed) {
  namespace fuzz = townsfolk::fuzz;
  townsfolk::Random random(seed, 0, townsfolk::purpose("mutation"));
  std::string input(data, data + size);
  // One kind of level is binary.
  const bool is_text = fuzz::chosen->is_text && input.find('\0') == input.npos;
  if (random.below(4) < (is_text ? 1U : 3U)) return LLVMFuzzerMutate(data, size, size_max);
  (is_text ? fuzz::mutate_text : fuzz::plant_edge_number)(input, random);
  return input.copy(reinterpret_cast<char*>(data), size_max);
}
}
// NOLINTEND(readability-identifier-naming)
