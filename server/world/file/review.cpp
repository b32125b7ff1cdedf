// Warnings about a world that will run, but not as its designer meant.
#include <fmt/core.h>

#include <algorithm>
#include <numbers>
#include <utility>

#include "server/nav/crowd/surface.h"
#include "server/world/file/loading.h"

namespace townsfolk::world {
namespace {

// Returns the first place in the mesh component where most people live or, with no homes, where
// most places are.
PlaceId central_place(const World& world) {
  std::vector<std::pair<std::size_t, std::size_t>> weights(world.mesh->component_count());
  const auto component = [&](PlaceId place) {
    return world.mesh->component(world.places[place].ground.polygon);
  };
  for (const PlaceId home : world.homes) {
    if (home != kNoPlace) ++weights[component(home)].first;
  }
  for (PlaceId place = 0; place < world.places.size(); ++place) ++weights[component(place)].second;
  const std::uint32_t main = std::ranges::max_element(weights) - weights.begin();
  PlaceId centre = 0;
  while (component(centre) != main) ++centre;
  return centre;
}

void review_reach(const World& world, const YamlReader& read) {
  if (world.places.empty()) return;
  const Place& centre = world.places[central_place(world)];
  std::vector<bool> reported(world.kinds.size());
  for (const Place& place : world.places) {
    if (reported[place.kind]) continue;
    const PlaceKind& kind = world.kinds[place.kind];
    if (!can_reach(*world.router, centre.ground, place.ground)) {
      reported[place.kind] = true;
      const auto gets_there = [&](const nav::BodyKind& body) {
        return body.radius_m < nav::kBodyRadiusM &&
               nav::Surface(*world.router, body).may_reach(centre.ground, place.ground, 0);
      };
      const bool is_for_small_bodies = std::ranges::any_of(world.body_kinds, gets_there);
      const std::string problem =
          fmt::format("{}{} cannot be reached from {}{}; move it, or open a way in the level",
                      kind.seats.empty() ? "" : "the seats of ", quote(place.name),
                      quote(centre.name), is_for_small_bodies ? ", except by small bodies" : "");
      if (kind.seats.empty() || is_for_small_bodies) {
        read.warning(kind.written_at, problem);
      } else {
        read.error(kind.written_at, problem);
      }
    }
    for (std::size_t i = 0; i < kind.route.size(); ++i) {
      if (can_reach(*world.router, place.ground, kind.route[i])) continue;
      read.warning(kind.written_at,
                   fmt::format("point {} of the route of {} cannot be reached from its start; move "
                               "it, or open a way in the level",
                               i + 1, quote(place.name)));
    }
  }
}

void review_slots(const World& world, const YamlReader& read) {
  std::vector<bool> reviewed(world.kinds.size());
  for (const Place& place : world.places) {
    if (reviewed[place.kind]) continue;
    reviewed[place.kind] = true;
    const PlaceKind& kind = world.kinds[place.kind];
    std::uint32_t blocked = 0;
    for (std::uint32_t slot = 0; slot < kind.slots; ++slot) {
      if (!slot_ground(*world.mesh, place.ground, kind, slot)) ++blocked;
    }
    if (blocked > 0) {
      read.warning(kind.written_at,
                   fmt::format("{} of the {} slots of {} are in or behind a wall, and will stay "
                               "empty; move the place or shrink the ring",
                               blocked, kind.slots, quote(place.name)));
    }
    const float ring_m = 2 * std::numbers::pi_v<float> * kind.slot_ring_radius_m;
    if (static_cast<float>(kind.slots_per_ring()) * 2 * nav::kBodyRadiusM > ring_m) {
      read.warning(kind.written_at,
                   fmt::format("{} spectators do not fit side by side round {}; widen the ring",
                               kind.slots_per_ring(), quote(place.name)));
    }
  }
}

void review_spreads(const Schedule& schedule, const YamlReader& read) {
  std::vector<bool> reported(schedule.rows.size());
  for (std::int64_t turn = 0; turn < schedule.timetable.turns_per_week(); ++turn) {
    for (const auto& [row, spread_s, jitter_s] : schedule.timetable.candidates(turn)) {
      const schedule::RowTime& written = schedule.rows[row].time;
      const bool spread_fits = spread_s == written.spread_s;
      if ((spread_fits && jitter_s == written.jitter_s) || reported[row]) continue;
      reported[row] = true;
      read.warning(
          schedule.rows[row].written_at,
          fmt::format("this row's {} runs into its neighbour, and is cut to {}; shorten "
                      "it or move a row",
                      spread_fits ? "jitter" : "spread",
                      schedule::format_duration(std::abs(spread_fits ? jitter_s : spread_s))));
    }
  }
}

void review_certainty(const Schedule& schedule, const YamlReader& read) {
  const auto always_fires = [](const Row& row) {
    return row.alternatives > 0 && !row.time.may_be_skipped;
  };
  if (std::ranges::any_of(schedule.rows, always_fires)) return;
  read.warning(schedule.rows.front().written_at,
               "any row of this schedule may be skipped, and an NPC for whom none has fired starts "
               "in this one; add a row with no 'when'");
}

// Follows a few NPCs of each group through a week, and warns of each row's worst late walk. It
// takes the first choice at each turn.
class WalkReview {
 public:
  explicit WalkReview(const World& world) : world_(world) {}

  void follow(NpcId npc) {
    // The rows of a large table are as many groups.
    constexpr std::size_t kFollowedMax = 64'000;
    if (++followed_ > kFollowedMax) return;
    const Schedule& schedule = world_.schedule_of(npc);
    const schedule::Lateness lateness = world_.lateness(npc);
    PlaceId at = world_.homes[npc] == kNoPlace ? 0 : world_.homes[npc];
    const std::int64_t turns = schedule.timetable.turns_per_week();
    for (std::int64_t turn = -1; turn < turns && lengths_m_.size() < kRoutesMax; ++turn) {
      const Row& row = schedule.row(turn);
      const PlaceId from =
          std::exchange(at, world_.nearest_place(npc, row.go, world_.places[at].ground));
      const std::int64_t first = row.arrive_by ? turn - 1 : turn;
      const double allowed_s =
          static_cast<double>(schedule.timetable.start_of(first + 1, lateness).ms -
                              schedule.timetable.start_of(first, lateness).ms) /
          1000;
      const float walk_m = length_m(world_.group_of(npc).body_kind, from, at);
      const double needed_s =
          walk_m / world_.party_speed_m_s(npc) * world_.clock.game_s_per_real_s();
      if (turn < 0 || needed_s <= allowed_s) continue;
      LateWalk& worst = late_[row.written_at];
      if (needed_s > worst.needed_s) worst = {from, at, walk_m, needed_s, allowed_s};
    }
  }

  void report(const YamlReader& read) {
    for (const auto& [at, walk] : late_) {
      read.warning(
          at, fmt::format("the walk from {} to {} is {:.0f} m and takes {} of game time, "
                          "but the schedule leaves {}; move the rows apart or the places "
                          "together, or lengthen 'day_length'",
                          quote(world_.places[walk.from].name), quote(world_.places[walk.to].name),
                          walk.length_m, schedule::format_duration(walk.needed_s),
                          schedule::format_duration(walk.allowed_s)));
    }
  }

 private:
  static constexpr std::size_t kRoutesMax = 20'000;

  struct LateWalk {
    PlaceId from = 0;
    PlaceId to = 0;
    float length_m = 0;
    double needed_s = 0;
    double allowed_s = 0;
  };

  // The distance to the edge of the place. It is 0 if there is no route, which has its own warning.
  float length_m(std::uint8_t body_kind, PlaceId from, PlaceId to) {
    const auto [known, fresh] = lengths_m_.try_emplace({body_kind, from, to}, 0);
    if (fresh)
      known->second = open_walk_m(world_, body_kind, world_.places[from].ground, to).value_or(0);
    return known->second;
  }

  const World& world_;
  std::map<std::tuple<std::uint8_t, PlaceId, PlaceId>, float> lengths_m_;
  std::map<Position, LateWalk> late_;
  std::size_t followed_ = 0;
};

}  // namespace

bool can_reach(const nav::Router& router, const nav::GroundPoint& from,
               const nav::GroundPoint& to) {
  return router.mesh().component(from.polygon) == router.mesh().component(to.polygon) ||
         router.find(from, to).found;
}

void review(const World& world, const YamlReader& read) {
  constexpr std::uint32_t kFollowedPerGroup = 64;
  review_reach(world, read);
  review_slots(world, read);
  for (const Schedule& schedule : world.schedules) {
    review_spreads(schedule, read);
    review_certainty(schedule, read);
  }
  WalkReview walks(world);
  for (const Group& group : world.groups) {
    const std::uint32_t followed = std::min(group.count, kFollowedPerGroup);
    for (std::uint32_t i = 0; i < followed; ++i) walks.follow(group.first + i);
  }
  walks.report(read);
}

}  // namespace townsfolk::world
