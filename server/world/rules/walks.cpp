#include "server/world/rules/walks.h"

#include <algorithm>
#include <cmath>

namespace townsfolk::world {
namespace {

// A plan allows a walk this multiple of its time on an empty street.
constexpr double kPlannedWalkAllowance = 1.1;
constexpr std::size_t kLengthsKeptMax = 1 << 18;

std::vector<Walks::Walker> sample_walkers(const World& world, const GoalRules& goals) {
  constexpr std::size_t kHomesPerEntry = 9;
  constexpr std::size_t kWalkersMax = 64;
  // In a world where only the director gives goals, anyone may get one.
  const bool anyone =
      std::ranges::count(goals.entries, 0, &GoalEntry::days) == std::ssize(goals.entries);
  std::vector<Walks::Walker> walkers;
  for (const Group& entry : world.people) {
    const PlaceSet* home = entry.find_own(kHome);
    if (home == nullptr || (!anyone && goals.entries[entry.entry].days == 0)) continue;
    const std::span<const PlaceId> homes = world.places_of(*home);
    for (std::size_t i = 0; i < kHomesPerEntry && walkers.size() < kWalkersMax; ++i) {
      if (!homes.empty())
        walkers.push_back({.home = homes[i * homes.size() / kHomesPerEntry],
                           .speed_m_s = entry.speed_m_s,
                           .body_kind = entry.body_kind});
    }
  }
  return walkers;
}

}  // namespace

void Walks::set_walker(const Walker& walker) {
  walker_ = walker;
  sites_.clear();
  walks_.clear();
  if (lengths_m_.size() > kLengthsKeptMax) lengths_m_.clear();
}

float Walks::length_m(learning::Site from, PlaceId to) {
  const auto measure = [&](const nav::GroundPoint& start) {
    return open_walk_m(world_, walker_.body_kind, start, to).value_or(-1);
  };
  if (from == to) return 0;
  if (from == kHere) return measure(walker_.here);
  const auto [known, fresh] = lengths_m_.try_emplace({walker_.body_kind, from, to}, 0);
  if (fresh) known->second = measure(world_.places[from].ground);
  return known->second;
}

std::span<const Walks::Walk> Walks::walks_from(learning::Site site) {
  const std::size_t count = goals_.destinations.size();
  const std::size_t row = std::ranges::find(sites_, site) - sites_.begin();
  if (row < sites_.size()) return std::span(walks_).subspan(row * count, count);

  sites_.push_back(site);
  const nav::GroundPoint& from = site == kHere ? walker_.here : world_.places[site].ground;
  const PlaceId seat = site == kHere ? walker_.seat : site;
  const double minutes_per_m =
      kPlannedWalkAllowance * world_.clock.game_s_per_real_s() / (60.0 * walker_.speed_m_s);
  for (const DestinationId go : goals_.destinations) {
    const bool stays = go != kHome && seat != kNoPlace &&
                       std::ranges::count(world_.kind_of(seat).destinations, go) > 0;
    const PlaceId to = go == kHome ? walker_.home
                       : stays     ? seat
                                   : world_.nearest_place(0, go, from);
    const double minutes = std::ceil(length_m(site, to) * minutes_per_m);
    const bool possible = minutes < Walk::kNeverMinutes && !std::signbit(minutes);
    walks_.push_back({to, possible ? static_cast<int>(minutes) : Walk::kNeverMinutes});
  }
  return std::span(walks_).last(count);
}

std::vector<int> typical_walk_minutes(const World& world, const GoalRules& goals) {
  // Rounding keeps a cached policy valid after a small change to the level.
  constexpr int kRoundingMinutes = 5;
  const std::size_t places = goals.destinations.size();
  std::vector<std::vector<int>> samples(places * places);
  Walks walks(world, goals);
  for (const Walks::Walker& walker : sample_walkers(world, goals)) {
    walks.set_walker(walker);
    for (std::size_t from = 0; from < places; ++from) {
      const std::span<const Walks::Walk> onward =
          walks.walks_from(walks.walks_from(walker.home)[from].to);
      for (std::size_t to = 0; to < places; ++to) {
        samples[from * places + to].push_back(onward[to].minutes);
      }
    }
  }
  std::vector<int> typical;
  for (std::vector<int>& minutes : samples) {
    std::ranges::sort(minutes);
    const int median = minutes.empty() ? 0 : minutes[minutes.size() / 2];
    typical.push_back((median + kRoundingMinutes - 1) / kRoundingMinutes * kRoundingMinutes);
  }
  return typical;
}

}  // namespace townsfolk::world
