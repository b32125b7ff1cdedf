#include "server/sim/spatial/nearby.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/vec4.hpp>
#include <tuple>

#include "base/check.h"

namespace townsfolk::sim {
namespace {

constexpr float kCoverageCellM = 4;
// If a long step passes through a range, one of its ends is within this margin.
constexpr float kCoverageMarginM = 4;
static_assert(2 * kCoverageMarginM > nav::kLongStepM);
// The position of an unwatched walker in the lists is renewed once in this many ticks.
constexpr unsigned kUnwatchedTicks = 16;

// Positions are kept within the bounds, and ranges are checked on loading.
void require_accepted(aoi::Refusal refusal) {
  check(refusal == aoi::Refusal::kNone, "the sentinel lists accept every position and range");
}

}  // namespace

Nearby::Nearby(Town& town)
    : town_(town),
      bounds_(plan_bounds(town.mesh)),
      lists_(aoi::Interest::create({bounds_}).value()),
      covered_(aoi::Coverage::create(bounds_, kCoverageCellM).value()),
      entity_of_(town.roster.slot_count()) {
  if (!entity_of_.empty()) listed_.make_room_for(entity_of_.size() - 1);
  town.sections.add("nearby").exact([this](StateStream& stream) { serialize(stream); });
  town.hooks.leaving.connect([this](Slot npc) { forget(npc); });
}

Nearby::OwnerId Nearby::add_owner(Listener listener) {
  listeners_.push_back(std::move(listener));
  return listeners_.size() - 1;
}

std::uint32_t Nearby::add(OwnerId owner, std::uint32_t key, glm::vec3 position, float range_m) {
  if (free_observers_.empty()) {
    free_observers_.push_back(observers_.size());
    observers_.emplace_back();
  }
  const std::uint32_t observer = free_observers_.back();
  free_observers_.pop_back();
  observers_[observer].owner = owner;
  observers_[observer].key = key;
  observers_[observer].view.range_m = range_m;
  move(observer, position);
  return observer;
}

void Nearby::move(std::uint32_t observer, glm::vec3 position) {
  const float x = std::clamp(position.x, bounds_.min_x, bounds_.max_x);
  const float z = std::clamp(position.z, bounds_.min_z, bounds_.max_z);
  observers_[observer].view.position = {x, z};
  set_observer(observer, observers_[observer].view);
}

void Nearby::set_observer(std::uint32_t observer, const View& view) {
  require_accepted(lists_.set_observer(observer, view.position.x, view.position.y, view.range_m));
}

void Nearby::set_entity(std::uint32_t entity, glm::vec2 position) {
  position_of_[entity] = position;
  require_accepted(lists_.set_entity(entity, position.x, position.y));
}

void Nearby::cover(const View& view) {
  covered_.mark(view.position.x, view.position.y, view.range_m + kCoverageMarginM);
}

void Nearby::remove(std::uint32_t observer) {
  lists_.remove_observer(observer);
  const std::optional<View> stepped = observers_[observer].stepped;
  observers_[observer] = {.stepped = stepped, .removed = stepped.has_value()};
  free_observers_.push_back(observer);
}

void Nearby::forget(Slot npc) {
  if (!listed_.contains(npc.index())) return;
  listed_.erase(npc.index());
  lists_.remove_entity(entity_of_[npc]);
  leaving_entities_.push_back(entity_of_[npc]);
  --listed_npcs_;
}

std::uint32_t Nearby::list(Slot npc) {
  if (free_entities_.empty()) {
    free_entities_.push_back(npc_of_.size());
    npc_of_.emplace_back();
    position_of_.emplace_back();
  }
  const std::uint32_t entity = free_entities_.back();
  free_entities_.pop_back();
  npc_of_[entity] = npc;
  listed_.insert(npc.index());
  ++listed_npcs_;
  return entity_of_[npc] = entity;
}

// Most NPCs are far from every observer. All threads help to find the few that are or were near.
void Nearby::update(std::span<const nav::AgentIndex> npcs) {
  constexpr std::size_t kChunkNpcs = 4096;
  sightings_.run(npcs, kChunkNpcs, [&](std::span<const nav::AgentIndex> chunk, auto& sightings) {
    const auto fetch_nothing = [](nav::AgentIndex) {};
    town_.crowd.for_each_motion(chunk, fetch_nothing, [&](auto npc, const nav::Motion& motion) {
      const glm::vec2 at = nav::xz(motion.position);
      const glm::vec2 end = nav::xz(motion.position_after(motion.straight_ticks));
      const bool is_near = covered_.contains(at.x, at.y) || covered_.contains(end.x, end.y);
      if (is_near || listed_.contains(npc)) {
        sightings.push_back({Slot(npc), at, is_near});
      }
    });
  });
  const auto fetch = [&](const Sighting& seen) { aoi::prefetch(&entity_of_[seen.npc]); };
  sightings_.for_each_fetched_result(fetch, [&](const Sighting& seen) {
    if (!seen.is_near || !bounds_.contains(seen.position.x, seen.position.y)) {
      return forget(seen.npc);
    }
    set_entity(listed_.contains(seen.npc.index()) ? entity_of_[seen.npc] : list(seen.npc),
               seen.position);
  });
}

// Adds the NPCs that may have to be listed to `others_`, if the view covers other cells than
// before.
void Nearby::find_newly_covered(const View& view, const std::optional<View>& before) {
  const auto cells_of = [&](const View& each) {
    const glm::vec2 centre = each.position - glm::vec2(bounds_.min_x, bounds_.min_z);
    const float reach_m = each.range_m + kCoverageMarginM;
    return glm::floor(glm::vec4(centre - reach_m, centre + reach_m) * (1 / kCoverageCellM));
  };
  if (before && cells_of(*before) == cells_of(view)) return;
  // While it covers the same cells, the view moves by less than a cell.
  const float reach_m = view.range_m + kCoverageCellM + 2 * kCoverageMarginM;
  for (const nav::Located& one : town_.crowd.locate_near(view.position, reach_m)) {
    if (!listed_.contains(one.agent)) others_.push_back(one.agent);
  }
}

void Nearby::step(std::span<const nav::AgentIndex> changed) {
  const bool observed = !covered_.empty() || free_observers_.size() < observers_.size();
  others_.clear();
  if (listed_npcs_ > 0) town_.crowd.find_moving(listed_, kUnwatchedTicks, others_);
  if (observed) {
    covered_.clear();
    for (Observer& observer : observers_) {
      const std::optional<View> before = std::exchange(observer.stepped, std::nullopt);
      if (observer.owner == kNoOwner) continue;
      cover(observer.stepped.emplace(observer.view));
      find_newly_covered(observer.view, before);
    }
  }
  if (!covered_.empty() || listed_npcs_ > 0) {
    update(changed);
    update(others_);
  }
  collect_events(lists_.step());
  if (!observed) return;
  for (Observer& observer : observers_) observer.removed = false;
}

void Nearby::collect_events(std::span<const aoi::Event> events) {
  const auto entered = std::ranges::count(events, aoi::Change::kEnter, &aoi::Event::change);
  enters_ += entered;
  leaves_ += events.size() - entered;
  events_.assign(events.begin(), events.end());
  // The leaves of a removed observer must not reach a new one that has its index.
  std::erase_if(events_, [&](const aoi::Event& event) {
    return event.change == aoi::Change::kLeave && observers_[event.observer].removed;
  });
  for (aoi::Event& event : events_) event.entity = npc_of_[event.entity].index();
  std::ranges::sort(events_, {}, [](const aoi::Event& event) {
    return std::tuple(event.observer, event.entity, event.change);
  });
  free_entities_.insert(free_entities_.end(), leaving_entities_.begin(), leaving_entities_.end());
  leaving_entities_.clear();
}

void Nearby::deliver_events() {
  for (const aoi::Event& event : events_) {
    // A listener may remove an observer whose events are still to come.
    const Observer& observer = observers_[event.observer];
    if (observer.owner == kNoOwner || observer.removed) continue;
    listeners_[observer.owner](observer.key, Slot(event.entity), event.change);
  }
}

bool Nearby::belongs_to(std::uint32_t observer, OwnerId owner, std::uint32_t key) const {
  return observer < observers_.size() && observers_[observer].owner == owner &&
         observers_[observer].key == key;
}

std::size_t Nearby::count(OwnerId owner) const {
  return std::ranges::count(observers_, owner, &Observer::owner);
}

void Nearby::serialize_observers(StateStream& stream) {
  const auto serialize_view = [&](View& view) {
    stream.finite_fields(view.position);
    stream.field_within(view.range_m, 0, aoi::kMaxRangeM, "the range of an observer");
    stream.require(bounds_.contains(view.position.x, view.position.y), "an observer's position");
  };
  const std::size_t observers = stream.item_count(observers_.size());
  stream.require(observers <= aoi::kMaxObservers, "the number of observers");
  observers_.resize(observers);
  for (Observer& observer : observers_) {
    stream.fields(observer.owner, observer.key, observer.removed);
    stream.require(observer.owner == kNoOwner || observer.owner < listeners_.size(),
                   "an observer's owner");
    if (observer.owner != kNoOwner) serialize_view(observer.view);
    if (!stream.value(observer.stepped.has_value())) continue;
    serialize_view(stream.reading() ? observer.stepped.emplace(View()) : *observer.stepped);
  }
  stream.fields(free_observers_);
  if (!stream.reading()) return;
  std::vector<bool> free(observers);
  for (const std::uint32_t observer : free_observers_) {
    stream.require(belongs_to(observer, kNoOwner, 0) && !free[observer], "a free observer");
    free[observer] = true;
  }
  stream.require(count(kNoOwner) == free_observers_.size(), "a free observer");
}

// Saves by NPC, since an entity's index has no meaning. Gives the NPCs that are leaving the lists.
std::vector<Slot> Nearby::serialize_entities(StateStream& stream) {
  std::vector<Slot> leaving;
  leaving.reserve(leaving_entities_.size());
  for (const std::uint32_t entity : leaving_entities_) leaving.push_back(npc_of_[entity]);
  std::ranges::sort(leaving);
  std::vector<Slot> staying;
  for (std::uint32_t npc = 0; npc < entity_of_.size() && staying.size() < listed_npcs_; ++npc) {
    if (listed_.contains(npc)) staying.emplace_back(npc);
  }
  for (std::vector<Slot>* npcs : {&staying, &leaving}) {
    stream.fields(*npcs);
    for (const Slot npc : *npcs) {
      stream.require(npc.index() < entity_of_.size() && !listed_.contains(npc.index()),
                     "an NPC in the sentinel lists");
      const glm::vec2 at =
          stream.value(stream.reading() ? glm::vec2() : position_of_[entity_of_[npc]]);
      if (!stream.reading()) continue;
      stream.require(
          bounds_.contains(at.x, at.y) && (npcs == &leaving || town_.roster.is_living(npc)),
          "an NPC in the sentinel lists");
      set_entity(list(npc), at);
    }
  }
  return leaving;
}

// A restore sorts the lists again from where everyone was at the last step. Their events depend on
// nothing else.
void Nearby::serialize(StateStream& stream) {
  serialize_observers(stream);
  const std::vector<Slot> leaving = serialize_entities(stream);
  if (!stream.reading()) return;

  for (std::uint32_t index = 0; index < observers_.size(); ++index) {
    if (!observers_[index].stepped) continue;
    set_observer(index, *observers_[index].stepped);
    cover(*observers_[index].stepped);
  }
  lists_.step();
  for (const Slot npc : leaving) forget(npc);
  for (std::uint32_t index = 0; index < observers_.size(); ++index) {
    const Observer& observer = observers_[index];
    if (observer.removed) lists_.remove_observer(index);
    if (observer.owner != kNoOwner) set_observer(index, observer.view);
  }
}

}  // namespace townsfolk::sim
