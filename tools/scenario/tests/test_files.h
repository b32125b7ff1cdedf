#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/world/file/load_options.h"
#include "tools/scenario/orders/order_list.h"
#include "tools/scenario/tests/expectation.h"

namespace townsfolk::scenario {

inline constexpr std::size_t kTestsPerFileMax = 1000;
inline constexpr std::size_t kExpectationsPerTestMax = 1000;

struct Test {
  std::string file;
  world::Position written_at;
  std::string name;
  std::int64_t day = 1;
  std::optional<schedule::TimeOfDay> start;
  std::optional<std::int64_t> seed;
  double length_s = 0;
  std::vector<TimedOrder> orders;
  std::vector<Expectation> expectations;
};

// Reads tests in two steps, because the world compiles their conditions as it loads.
class TestFiles {
 public:
  TestFiles(std::span<const std::filesystem::path> files, world::Diagnostics& found);

  std::vector<world::OutsideCondition> conditions() const;
  // The world was loaded with conditions(). The result means nothing if a mistake was reported.
  std::vector<Test> read(const world::World& world, world::Diagnostics& found) const;
  // Reports each text that a condition compares a value with, and that no value can hold. Only if
  // there is such a comparison, it calls `load_alone` for the world without conditions().
  void check_texts(const world::World& world,
                   const std::function<std::shared_ptr<const world::World>()>& load_alone,
                   world::Diagnostics& found) const;

 private:
  struct Parsed {
    std::string file;
    world::YamlNode root;
  };

  std::vector<Parsed> parsed_;
};

}  // namespace townsfolk::scenario
