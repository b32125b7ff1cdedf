#include "server/sim/modules/social/lines.h"

#include <algorithm>
#include <cmath>
#include <glm/trigonometric.hpp>

namespace townsfolk::sim {
namespace {

// From the edge of a place to the first of its line.
constexpr float kCounterM = 1.2F;

glm::vec2 at_degrees(float degrees) {
  return {std::cos(glm::radians(degrees)), std::sin(glm::radians(degrees))};
}

}  // namespace

Lines::Lines(Town& town) : town_(town) {
  if (std::ranges::none_of(town.world.kinds,
                           [](const auto& kind) { return kind.queue.has_value(); }))
    return;
  town.hooks.metrics.connect([this](std::vector<Metric>& metrics) {
    metrics.push_back({"queued", "NPCs and players who stand in the line of a queue.",
                       Metric::Kind::kGauge, static_cast<double>(waiting_count_)});
    for (const bool served : {true, false}) {
      metrics.push_back({"queue_left_total",
                         "Times that somebody has left the line of a queue.",
                         Metric::Kind::kCounter,
                         static_cast<double>(served ? served_count_ : unserved_count_),
                         {"served", served ? "true" : "false"}});
    }
  });
}

std::span<const Lines::Standing> Lines::of(PlaceId place) const {
  const auto line = lines_.find(place);
  return line == lines_.end() ? std::span<const Standing>() : line->second;
}

bool Lines::is_full(PlaceId place) const {
  const std::optional<world::QueueRule>& queue = town_.world.kind_of(place).queue;
  return queue && of(place).size() >= queue->most;
}

std::size_t Lines::index_of(Person who, PlaceId place) const {
  const std::span<const Standing> line = of(place);
  return std::ranges::find(line, who, &Standing::who) - line.begin();
}

// The line goes straight on where it can. Otherwise it makes the least turn that keeps it clear of
// walls, of the place and of itself. With no such turn, the rest stand on its last spot.
void Lines::extend(PlaceId place, std::vector<nav::GroundPoint>& spots) const {
  constexpr std::array kTurnsDegrees = {0.0F,  30.0F,  -30.0F, 60.0F,   -60.0F,
                                        90.0F, -90.0F, 135.0F, -135.0F, 180.0F};
  constexpr float kClearOfWallM = 0.3F;
  const world::Place& own = town_.world.places[place];
  const world::PlaceKind& kind = town_.world.kind_of(place);
  const float spacing_m = kind.queue.value().spacing_m;
  const nav::GroundPoint from = spots.empty() ? own.ground : spots.back();
  const glm::vec2 start = nav::xz(from.position);
  glm::vec2 way = own.facing == glm::vec2(0) ? glm::vec2(1, 0) : own.facing;
  if (!spots.empty())
    way = start - nav::xz((spots.size() > 1 ? spots[spots.size() - 2] : own.ground).position);
  float step_m = spots.empty() ? kind.radius_m + kCounterM : spacing_m;
  for (const world::SeatRule& seat :
       spots.empty() ? std::span(kind.seats) : std::span<const world::SeatRule>()) {
    step_m = std::max(step_m, glm::length(seat.at) + kCounterM);
  }
  for (const float clear_m : {kClearOfWallM, 0.0F}) {
    for (const float degrees : kTurnsDegrees) {
      if (way == glm::vec2(0)) break;
      const glm::vec2 heading = world::turned(at_degrees(degrees), glm::normalize(way));
      const glm::vec2 to = start + heading * step_m;
      const auto is_in_the_way = [&](const nav::GroundPoint& other) {
        return glm::distance(nav::xz(other.position), to) < 0.9F * spacing_m;
      };
      if (town_.mesh.trace(from, to + heading * clear_m).blocked || is_in_the_way(own.ground) ||
          std::ranges::any_of(spots, is_in_the_way)) {
        continue;
      }
      return spots.push_back(town_.mesh.trace(from, to).end);
    }
  }
  spots.push_back(spots.empty() ? town_.mesh.slide(from, start + way * step_m) : from);
}

nav::GroundPoint Lines::spot(PlaceId place, std::size_t index) {
  std::vector<nav::GroundPoint>& spots = spots_[place];
  while (spots.size() <= index) extend(place, spots);
  return spots[index];
}

glm::vec2 Lines::facing(PlaceId place, std::size_t index) {
  const nav::GroundPoint ahead =
      index == 0 ? town_.world.places[place].ground : spot(place, index - 1);
  return nav::xz(ahead.position - spot(place, index).position);
}

std::uint64_t Lines::join(Person who, PlaceId place) {
  const std::uint64_t ticket = of(place).empty() ? 1 : of(place).back().ticket + 1;
  restore({who, ticket}, place);
  if (town_.recording)
    note_of(town_, who, "queue_joined", {{"place", town_.world.places[place].name}});
  changed(place);
  return ticket;
}

void Lines::restore(Standing standing, PlaceId place) {
  std::vector<Standing>& line = lines_[place];
  line.insert(std::ranges::upper_bound(line, standing.ticket, {}, &Standing::ticket), standing);
  ++waiting_count_;
}

void Lines::leave(Person who, PlaceId place, bool served) {
  const std::size_t index = index_of(who, place);
  std::vector<Standing>& line = lines_.at(place);
  line.erase(line.begin() + static_cast<std::ptrdiff_t>(index));
  --waiting_count_;
  ++(served ? served_count_ : unserved_count_);
  if (town_.recording) {
    note_of(town_, who, "queue_left",
            {{"place", town_.world.places[place].name}, {"served", served}});
  }
  // Where no player is near, only the front of a line steps up each time.
  constexpr std::size_t kFront = 3;
  constexpr std::uint64_t kTurnsToStepUp = 4;
  const bool all_step_up = line.empty() || line.front().ticket % kTurnsToStepUp == 0;
  for (std::size_t behind = index; behind < line.size(); ++behind) {
    const std::optional<Slot> npc = slot_of(town_, line[behind].who);
    if (npc && (all_step_up || behind < kFront || town_.crowd.is_watched(*npc)))
      moved_up(*npc, behind);
  }
  changed(place);
}

}  // namespace townsfolk::sim
