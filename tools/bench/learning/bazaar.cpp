#include "tools/bench/learning/bazaar.h"

#include <algorithm>
#include <bit>
#include <fstream>
#include <sstream>
#include <string>

namespace townsfolk::bench::bazaar {
namespace {

constexpr int kDawn = 6;
constexpr int kDusk = 22;
constexpr int kTop = 20;
constexpr std::array<int, 4> kWeights = {6, 2, 4, 4};

enum Place : std::uint8_t { kHome, kMarket, kGuild, kRiverside };
constexpr std::array<std::array<int, 4>, 4> kWalkHours = {
    {{0, 0, 1, 1}, {0, 0, 0, 1}, {1, 0, 0, 1}, {1, 1, 1, 0}}};

struct Action {
  const char* name;
  Place place;
  int open;
  int close;
  Values needs;
  Values effects;
};
constexpr std::array<Action, 8> kActions = {{
    {"idle", kHome, 6, 22, {}, {}},
    {"rest", kHome, 6, 22, {}, {0, 3, -1, 0}},
    {"stall", kMarket, 7, 17, {0, 2, 0, 0}, {2, -2, -1, 0}},
    {"eat", kMarket, 11, 14, {1, 0, 0, 0}, {-1, 4, 1, 0}},
    {"study", kGuild, 8, 16, {1, 1, 0, 0}, {-1, -1, 0, 2}},
    {"craft", kGuild, 10, 20, {0, 3, 0, 12}, {4, -3, -1, 0}},
    {"stroll", kRiverside, 6, 19, {0, 1, 0, 0}, {0, -1, 2, 0}},
    {"tavern", kRiverside, 17, 22, {2, 0, 0, 0}, {-2, -1, 4, 0}},
}};

struct State {
  Values values{};
  int place = kHome;
  int previous = 0;
};

std::uint32_t pack(const State& state) {
  std::uint32_t bits = state.place << 3 | state.previous;
  for (const auto value : state.values) bits = bits << 5 | static_cast<std::uint8_t>(value);
  return bits;
}

State unpack(std::uint32_t bits) {
  State state;
  for (int i = 3; i >= 0; --i, bits >>= 5) state.values[i] = static_cast<std::int8_t>(bits & 31);
  state.previous = static_cast<int>(bits & 7);
  state.place = static_cast<int>(bits >> 3);
  return state;
}

int distance(const Values& values, const Values& target) {
  int sum = 0;
  for (int i = 0; i < 4; ++i) sum += kWeights[i] * std::abs(values[i] - target[i]);
  return sum;
}

// Does the activity, and returns the hours that it takes, or 0 if it is not allowed.
int do_action(int id, int hour, State& state) {
  const Action& action = kActions[id];
  const int place = id == 0 ? state.place : action.place;
  const int walk = kWalkHours[state.place][place];
  if (hour + walk < action.open || hour + walk >= action.close) return 0;
  for (int i = 0; i < 4; ++i) {
    if (state.values[i] < action.needs[i]) return 0;
    state.values[i] =
        static_cast<std::int8_t>(std::clamp(state.values[i] + action.effects[i], 0, kTop));
  }
  state.place = place;
  state.previous = id;
  return walk + 1;
}

}  // namespace

std::vector<Case> read_cases(const std::filesystem::path& file) {
  std::ifstream in(file);
  std::vector<Case> cases;
  for (std::string line; std::getline(in, line);) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream fields(line);
    Case read;
    for (Values* values : {&read.start, &read.target}) {
      for (std::int8_t& value : *values) {
        int number = 0;
        fields >> number;
        value = static_cast<std::int8_t>(std::clamp(number, 0, kTop));
      }
    }
    // The heading has no numbers.
    if (fields >> read.optimal >> read.greedy) cases.push_back(read);
  }
  return cases;
}

learning::Rules product_rules() {
  learning::Rules rules{.places = {"home", "market", "guild", "riverside"},
                        .day_minutes = (kDusk - kDawn) * 60,
                        .change_cost = 1};
  for (const char* name : {"wealth", "energy", "joy", "skill"}) {
    const auto weight = static_cast<float>(kWeights[rules.attributes.size()]);
    rules.attributes.push_back({name, 0, kTop * learning::kUnit, weight});
  }
  for (const Action& action : std::span(kActions).subspan(1)) {
    learning::Activity& activity = rules.activities.emplace_back(learning::Activity{
        action.name, action.place, (action.open - kDawn) * 60, (action.close - kDawn) * 60});
    for (int i = 0; i < 4; ++i) {
      activity.needs.low[i] = action.needs[i] * learning::kUnit;
      activity.effects[i] = action.effects[i] * learning::kUnit;
    }
  }
  rules.goal_shapes.emplace_back().fill(learning::TargetKind::kExact);
  rules.walk_minutes.clear();
  for (const auto& from : kWalkHours) {
    for (const int hours : from) rules.walk_minutes.push_back(hours * 60);
  }
  return rules;
}

learning::Trial to_trial(const Case& given) {
  learning::Trial trial;
  for (int i = 0; i < 4; ++i) {
    trial.start.attributes[i] = given.start[i] * learning::kUnit;
    trial.targets.low[i] = trial.targets.high[i] = given.target[i] * learning::kUnit;
  }
  return trial;
}

std::optional<int> score_of(const Case& given, std::span<const learning::Step> day) {
  State state{given.start};
  int hour = kDawn;
  int changes = 0;
  for (const learning::Step& step : day) {
    changes += step.activity != state.previous ? 1 : 0;
    const int hours = do_action(step.activity, hour, state);
    if (hours == 0) return std::nullopt;
    hour += hours;
  }
  if (hour != kDusk) return std::nullopt;
  return distance(given.start, given.target) - distance(state.values, given.target) - changes;
}

// An open-addressed table, which grows with the hour's states so that a narrow beam stays in cache.
void Search::offer(int hour, std::uint32_t state, int score) {
  std::vector<Entry>& entries = entries_[hour % 3];
  std::vector<std::uint32_t>& slots = slots_[hour % 3];
  const auto slot_of = [&](std::uint32_t wanted) -> std::uint32_t& {
    std::size_t at = wanted * 0x9e3779b1U >> (32 - std::countr_zero(slots.size()));
    while (slots[at] != 0 && entries[slots[at] - 1].state != wanted) {
      at = (at + 1) & (slots.size() - 1);
    }
    return slots[at];
  };
  if (3 * entries.size() >= slots.size()) {
    slots.assign(std::max<std::size_t>(1024, 4 * slots.size()), 0);
    for (std::size_t i = 0; i < entries.size(); ++i) slot_of(entries[i].state) = i + 1;
  }
  if (std::uint32_t& slot = slot_of(state); slot != 0) {
    entries[slot - 1].score = std::max(entries[slot - 1].score, score);
  } else {
    entries.push_back({state, score});
    slot = entries.size();
  }
}

int Search::best_score(const Case& given, std::size_t width) {
  for (std::vector<Entry>& entries : entries_) entries.clear();
  for (std::vector<std::uint32_t>& slots : slots_) slots.clear();
  offer(kDawn, pack({given.start}), 0);
  for (int hour = kDawn; hour < kDusk; ++hour) {
    std::vector<Entry>& entries = entries_[hour % 3];
    if (entries.size() > width) {
      std::ranges::nth_element(entries, entries.begin() + static_cast<std::ptrdiff_t>(width),
                               std::greater{}, &Entry::score);
      entries.resize(width);
    }
    for (const auto [bits, score] : entries) {
      const State state = unpack(bits);
      const int before = score + distance(state.values, given.target);
#pragma GCC unroll 8
      for (int id = 0; id < std::ssize(kActions); ++id) {
        State next = state;
        const int hours = do_action(id, hour, next);
        if (hours == 0) continue;
        offer(hour + hours, pack(next),
              before - distance(next.values, given.target) - (id != state.previous ? 1 : 0));
      }
    }
    entries.clear();
    std::ranges::fill(slots_[hour % 3], 0);
  }
  return std::ranges::max(entries_[kDusk % 3], {}, &Entry::score).score;
}

}  // namespace townsfolk::bench::bazaar
