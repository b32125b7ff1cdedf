#pragma once

#include <cstdint>
#include <string_view>

namespace townsfolk::sim {

// One sample of a metric. Its texts are constants, or belong to the world.
struct Metric {
  enum class Kind : std::uint8_t { kGauge, kCounter };
  struct Label {
    std::string_view key;  // Empty for none.
    std::string_view value;
  };

  // Without the prefix "townsfolk_". Samples of one metric stand together.
  std::string_view name;
  std::string_view help;
  Kind kind = Kind::kGauge;
  double value = 0;
  Label label;
  Label second_label;
};

}  // namespace townsfolk::sim
