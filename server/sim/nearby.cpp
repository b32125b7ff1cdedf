#include "server/sim/nearby.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>

namespace townsfolk::sim {
namespace {

constexpr float kCoverageCellM = 8;
// Those who stand on newly covered ground are found by a sweep of this many NPCs a tick. The
// margin gives the sweep time to finish before a walking avatar gets there.
constexpr std::uint32_t kSweptPerTick = 32'768;
constexpr float kCoverageMarginM = 4;

// Positions are kept within the bounds and ranges are checked on loading, so this is our fault.
void require_accepted(aoi::Refusal refusal) {
  if (refusal != aoi::Refusal::kNone) throw std::logic_error(std::string(aoi::describe(refusal)));
}

}  // namespace

Nearby::Nearby(const Town& town)
    : town_(town),
      bounds_(plan_bounds(town.mesh)),
      lists_(aoi::Interest::create({bounds_}).value()),
      covered_(aoi::Coverage::create(bounds_, kCoverageCellM).value()),
      listed_(town.roster.slot_count()),
      entity_of_(town.roster.slot_count()) {}

std::uint32_t Nearby::add(Owner owner, glm::vec3 position, float range_m) {
  if (free_observers_.empty()) {
    free_observers_.push_back(observers_.size());
    observers_.emplace_back();
  }
  const std::uint32_t observer = free_observers_.back();
  free_observers_.pop_back();
  observers_[observer] = {.owner = owner, .range_m = range_m};
  move(observer, position);
  return observer;
}

void Nearby::move(std::uint32_t observer, glm::vec3 position) {
  const float x = std::clamp(position.x, bounds_.min_x, bounds_.max_x);
  const float z = std::clamp(position.z, bounds_.min_z, bounds_.max_z);
  observers_[observer].position = {x, z};
  require_accepted(lists_.set_observer(observer, x, z, observers_[observer].range_m));
}

void Nearby::remove(std::uint32_t observer) {
  lists_.remove_observer(observer);
  observers_[observer] = {};
  free_observers_.push_back(observer);
}

void Nearby::forget(NpcId npc) {
  if (!listed_[npc]) return;
  listed_[npc] = false;
  lists_.remove_entity(entity_of_[npc]);
  leaving_entities_.push_back(entity_of_[npc]);
  --listed_npcs_;
}

std::uint32_t Nearby::list(NpcId npc) {
  if (free_entities_.empty()) {
    free_entities_.push_back(npc_of_.size());
    npc_of_.emplace_back();
  }
  const std::uint32_t entity = free_entities_.back();
  free_entities_.pop_back();
  npc_of_[entity] = npc;
  listed_[npc] = true;
  ++listed_npcs_;
  return entity_of_[npc] = entity;
}

// Most are nowhere near an observer, and all threads help to pick out the few who are or were.
void Nearby::update(std::span<const NpcId> npcs) {
  constexpr std::size_t kChunkNpcs = 4096;
  sightings_.run(npcs, kChunkNpcs, [&](std::span<const NpcId> chunk, auto& sightings) {
    const auto fetch = [&](NpcId npc) { town_.crowd.prefetch(npc); };
    for_each_fetched(chunk, fetch, [&](NpcId npc) {
      const glm::vec2 at = nav::plan(town_.position(npc).position);
      if (listed_[npc] || covered_.contains(at.x, at.y)) {
        sightings.push_back({npc, entity_of_[npc], at});
      }
    });
  });
  sightings_.for_each_result([&](const Sighting& seen) {
    if (!covered_.contains(seen.position.x, seen.position.y)) {
      forget(seen.npc);
      return;
    }
    const std::uint32_t entity = listed_[seen.npc] ? seen.entity : list(seen.npc);
    require_accepted(lists_.set_entity(entity, seen.position.x, seen.position.y));
  });
}

void Nearby::sweep() {
  const std::uint32_t npcs = town_.roster.slot_count();
  if (covered_.grew()) unswept_npcs_ = npcs;
  const std::uint32_t count = std::min(unswept_npcs_, kSweptPerTick);
  unswept_npcs_ -= count;
  swept_.clear();
  for (std::uint32_t i = 0; i < count; ++i) {
    if (!listed_[next_swept_] && !town_.publisher.indoors(next_swept_))
      swept_.push_back(next_swept_);
    if (++next_swept_ == npcs) next_swept_ = 0;
  }
  update(swept_);
}

std::span<const aoi::Event> Nearby::step(std::span<const NpcId> moved) {
  if (!covered_.empty() || free_observers_.size() < observers_.size()) {
    covered_.clear();
    for (const auto& [owner, position, range_m] : observers_) {
      if (owner.kind == Owner::Kind::kNobody) continue;
      covered_.mark(position.x, position.y, range_m + kCoverageMarginM);
    }
  }
  if (!covered_.empty() || listed_npcs_ > 0) {
    update(moved);
    sweep();
  }
  name_entities(lists_.step());
  const auto entered = std::ranges::count(events_, aoi::Change::kEnter, &aoi::Event::change);
  enters_ += entered;
  leaves_ += events_.size() - entered;
  return events_;
}

void Nearby::name_entities(std::span<const aoi::Event> events) {
  events_.assign(events.begin(), events.end());
  for (aoi::Event& event : events_) event.entity = npc_of_[event.entity];
  std::ranges::sort(events_, {}, [](const aoi::Event& event) {
    return std::tuple(event.observer, event.entity, event.change);
  });
  free_entities_.insert(free_entities_.end(), leaving_entities_.begin(), leaving_entities_.end());
  leaving_entities_.clear();
}

}  // namespace townsfolk::sim
