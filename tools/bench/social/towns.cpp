#include "tools/bench/social/towns.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <cstdlib>
#include <regex>
#include <stdexcept>

namespace townsfolk::bench {
namespace {

constexpr std::int64_t kCustomersPerCounter = 20;

constexpr std::string_view kSocialRules = R"(
kinds:
  bench: {tags: [bench], seats: [{at: [0, -0.4]}, {at: [0, 0.4]}]}
  counter: {tags: [counter], capacity: 1, service: {by: keep_stall, scene: haggle}, queue: {most: 30}}
scenes:
  haggle:
    - customer: [play: point, say: bark.how_much, wait: 2s]
    - {keeper: [play: weigh, say: bark.price, wait: 3s], customer: {play: idle}}
templates:
  shop: {loop: [{visit: counter, result: success}, wait: 1s]}
)";

constexpr std::string_view kSocialEntries = R"(
people:
  - {{role: merchant, count: {0}, home: house, schedule: [{{at: sunrise, go: counter, do: keep_stall, interruptible: false}}]}}
  - {{role: neighbour, count: {1}, home: house, schedule: [{{at: sunrise, go: corner, do: shop}}]}}
  - {{role: neighbour, count: {2}, home: house, schedule: [{{at: sunrise, go: bench, do: sit}}]}}
)";

constexpr std::string_view kSocialPlaces = R"(
places:
  - {{is: counter, count: {}, by_wall: true}}
  - {{is: bench, count: {}, by_wall: true}}
)";

// Takes that many NPCs from the plain town's entry of the role, and gives the number that is left.
std::int64_t take_people(std::string& world, const std::string& role, std::int64_t taken) {
  std::smatch entry;
  if (!std::regex_search(world, entry, std::regex("role: " + role + ", count: ([0-9]+)"))) {
    throw std::runtime_error("the plain town has no " + role);
  }
  const std::int64_t left = std::stoll(entry[1]) - taken;
  world.replace(entry.position(1), entry.length(1), std::to_string(left));
  return left;
}

}  // namespace

std::int64_t social_npcs() {
  const char* scale = std::getenv("BENCH_SCALE");
  return static_cast<std::int64_t>(1e6 * (scale != nullptr ? std::stod(scale) : 1));
}

generator::NewTown plain_town() { return generator::make_plain_town(social_npcs(), 19); }

generator::NewTown social_town() {
  const std::int64_t npcs = social_npcs();
  // Some of the customers are always between two queues.
  const std::int64_t customers = npcs * 7 / 100;
  const std::int64_t counters = customers / kCustomersPerCounter;
  const std::int64_t sitters = npcs / 20;

  generator::NewTown town = plain_town();
  take_people(town.world_text, "merchant", counters);
  const std::int64_t strollers = take_people(town.world_text, "shopper", 0) +
                                 take_people(town.world_text, "neighbour", customers + sitters);
  const std::string company = fmt::format(
      ", in_company: {:.4f}}}", 0.501 * static_cast<double>(npcs) / static_cast<double>(strollers));
  town.world_text = absl::StrReplaceAll(
      town.world_text, {{"\npeople:\n", fmt::format(kSocialEntries, counters, customers, sitters)},
                        {"\nplaces:\n", fmt::format(kSocialPlaces, counters, sitters * 3 / 4)},
                        {"schedule: shopper}", "schedule: shopper" + company},
                        {"schedule: neighbour}", "schedule: neighbour" + company}});
  town.world_text += kSocialRules;
  return town;
}

void Shares::sample(const std::function<double(const std::string&)>& metric) {
  ++samples_;
  in_formation_ += metric("npcs_in_formation");
  queued_ += metric("queued");
  seated_ += metric("seats_occupied");
}

double Shares::share(double sum) const {
  return sum / samples_ / static_cast<double>(social_npcs());
}

void Shares::note(const Report& report, const std::string& name) const {
  report.note(name + ".in_formation", share(in_formation_), "of all");
  report.note(name + ".queued", share(queued_), "of all");
  report.note(name + ".seated", share(seated_), "of all");
}

void Shares::require(Report& report, const std::string& name) const {
  // Groups stop to look around, as those who stroll alone do.
  report.at_least(name + ".walking_in_groups", share(in_formation_), 0.35);
  report.at_least(name + ".queued_or_seated", share(queued_ + seated_), 0.1);
}

}  // namespace townsfolk::bench
