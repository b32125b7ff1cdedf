#include "tests/fuzz/engine/mutations.h"

#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>
#include <vector>

namespace townsfolk::fuzz {
namespace {

constexpr std::array kEdgeNumbers = {"0",
                                     "1",
                                     "2",
                                     "-1",
                                     "0.001",
                                     "0.999999",
                                     "1e-30",
                                     "1e-320",
                                     "24",
                                     "60",
                                     "255",
                                     "256",
                                     "999",
                                     "16383",
                                     "65536",
                                     "1000000",
                                     "1e9",
                                     "3e38",
                                     "1e308",
                                     "-1e38",
                                     "2147483647",
                                     "4294967295",
                                     "-2147483648",
                                     "9007199254740993",
                                     "-0.0",
                                     "nan",
                                     "inf",
                                     "9223372036854775807",
                                     "-9223372036854775808"};
constexpr std::array kEdgeValues = {"[]",     "{}",   "null", "\"\"", "[[]]",
                                    "[0, 0]", "true", "镇",   "$a"};

struct Span {
  std::size_t at;
  std::size_t size;
};

// The runs of those letters, or of all but those.
std::vector<Span> runs_of(std::string_view text, std::string_view letters, bool others = false) {
  std::vector<Span> runs;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if ((letters.find(text[at]) == letters.npos) != others) continue;
    if (runs.empty() || runs.back().at + runs.back().size != at) runs.push_back({at, 0});
    ++runs.back().size;
  }
  return runs;
}

template <typename Items>
auto any_of(const Items& items, Random& random) {
  return items[random.below(items.size())];
}

template <typename Number>
void plant(std::string& bytes, std::size_t at, Random& random) {
  using Limits = std::numeric_limits<Number>;
  const std::array<Number, 8> edges = {0,
                                       static_cast<Number>(-1),
                                       Limits::max(),
                                       Limits::max() / 2,
                                       Limits::lowest(),
                                       Limits::denorm_min(),
                                       Limits::infinity(),
                                       Limits::quiet_NaN()};
  const Number value = any_of(edges, random);
  if (at + sizeof value <= bytes.size()) std::memcpy(&bytes[at], &value, sizeof value);
}

}  // namespace

void mutate_text(std::string& text, Random& random) {
  const auto kind = random.below(10);
  const std::vector<Span> spans = kind < 4   ? runs_of(text, "0123456789.")
                                  : kind < 8 ? runs_of(text, " \r\n\"',:=()[]{}<>/", true)
                                             : runs_of(text, "\n", true);
  if (spans.empty()) return;
  const Span changed = any_of(spans, random);
  const Span other = any_of(spans, random);
  std::string instead = text.substr(other.at, other.size);
  if (kind < 4) instead = any_of(kEdgeNumbers, random);
  if (kind == 7) instead = any_of(kEdgeValues, random);
  if (kind == 8) instead.clear();
  if (kind == 9) instead += "\n" + text.substr(changed.at, changed.size);
  text.replace(changed.at, changed.size, instead);
}

void plant_edge_number(std::string& bytes, Random& random) {
  if (bytes.empty()) return;
  constexpr std::array kPlanters = {plant<float>, plant<float>, plant<double>, plant<std::int32_t>,
                                    plant<std::int64_t>};
  any_of(kPlanters, random)(bytes, random.below(bytes.size()), random);
}

}  // namespace townsfolk::fuzz
