#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cognition/behaviour/program.h"
#include "cognition/life/controller.h"
#include "cognition/life/drives.h"
#include "cognition/perception/senses.h"
#include "cognition/schedule/time_text.h"
#include "proto/ids.h"
#include "server/world/rules/habitat.h"

namespace townsfolk::world {

using SpeciesId = std::uint8_t;

inline constexpr std::size_t kSpeciesMax = 32;
// The limit on the sum of all caps.
inline constexpr std::int64_t kCreaturesMax = 1'000'000;
inline constexpr double kBroodMax = 1000;
inline constexpr std::int32_t kGoalHoldsS = 3600;

enum class BroodForm : std::uint8_t { kEggs, kLiveYoung, kEggsInside };
inline constexpr std::array<std::string_view, 3> kBroodFormNames = {"eggs", "live_young",
                                                                    "eggs_inside"};

// Times are in game seconds, except where a name says otherwise.
struct Feeding {
  bool grazes = true;
  std::bitset<kSpeciesMax> prey;
  float meal_share = 0;     // c in docs/creatures.md.
  float meal_exponent = 1;  // b in docs/creatures.md.
  double digestion_s = 0;   // The time to digest one meal: C / p0 in docs/creatures.md.
  float starves_after_meals = 4;
  float catch_chance = 0.6F;
};

struct Fearing {
  float panic_m = 1;  // D0 in docs/creatures.md.
  float half_life_real_s = 2;
  float threat_line = 0.6F;
  bool of_players = true;
};

struct Spawning {
  SiteKind site = SiteKind::kOpenWater;
  BroodForm form = BroodForm::kEggs;
  bool guards = false;
  float fecundity = 0;  // e in docs/creatures.md.
  // The time from mating to birth, or from laying to hatching.
  double term_s = 0;
};

// A goal that applies every day.
struct DailyGoal {
  HabitatId habitat = 0;
  bool spawn = false;
  std::int32_t by_s = 0;
  std::int32_t holds_s = kGoalHoldsS;
};

// Returns the time from `from_s` until the time of day is next `to_s`: a whole day if they are
// equal.
constexpr std::int32_t seconds_until(std::int32_t from_s, std::int32_t to_s) {
  return to_s > from_s ? to_s - from_s : to_s - from_s + schedule::kSecondsPerDay;
}

// The first step of the shortest way from one habitat to another.
struct Trip {
  std::uint8_t link = 0;
  // The worst case: from the far side of the first habitat.
  float length_m = 0;
};

struct Species {
  Position written_at;
  std::string name;
  proto::NameId role = 0;
  Medium medium = Medium::kWater;
  std::vector<HabitatId> range;
  std::vector<HabitatId> starts_in;
  std::uint32_t count = 0;
  std::uint32_t cap = 0;

  // The lifespan of an ordinary adult.
  double lifespan_s = 0;
  float length_m = 0.2F;
  float weight_kg = 0;
  float speed_m_s = 1;
  float variation = 0.08F;
  bool schools = true;
  float spacing_m = 0.5F;
  perception::Senses senses;
  // The furthest that the species perceives anything.
  float reach_m = 0;

  life::Growth growth;
  Feeding feeding;
  Fearing fearing;
  double libido_rise_s = 0;  // 1 / p1 in docs/creatures.md.
  life::MatingRule mating;
  Spawning spawning;
  std::array<behaviour::Invocation, life::kBehaviourNames.size()> templates;
  std::vector<DailyGoal> goals;

  // Indexed by the current habitat, and then by the wanted one.
  std::vector<std::vector<std::optional<Trip>>> trips;

  bool hunts() const { return feeding.prey.any(); }
  bool lives_in(HabitatId habitat) const {
    return std::ranges::find(range, habitat) != range.end();
  }
};

struct LifeRules {
  std::vector<Habitat> habitats;
  std::vector<Species> species;

  std::uint32_t cap_total() const;
  // Whether the habitat has a spawning site of the species' kind.
  bool can_spawn_in(const Species& kind, HabitatId habitat) const;
};

template <typename Named>
std::optional<std::uint8_t> index_named(const std::vector<Named>& all, std::string_view name) {
  const auto found = std::ranges::find(all, name, &Named::name);
  return found == all.end() ? std::nullopt : std::optional<std::uint8_t>(found - all.begin());
}

// Returns a message such as "there is no habitat 'x'; did you mean 'y'?".
template <typename Named>
std::string none_named(std::string_view what, const std::vector<Named>& all,
                       std::string_view name) {
  std::vector<std::string_view> known;
  known.reserve(all.size());
  for (const Named& each : all) known.emplace_back(each.name);
  return "there is no " + std::string(what) + ' ' + quote(name) + "; " +
         (known.empty() ? "add one to the world file" : suggest(name, known));
}

}  // namespace townsfolk::world
