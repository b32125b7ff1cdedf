#include "server/cluster/replication/cell_merger.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "server/cluster/replication/cell_feed.h"

namespace townsfolk::cluster {
namespace {

using Gone = proto::Disappearance::Reason;

// If a live district sends nothing about a cell for this long, it has nothing in that cell.
constexpr proto::Tick kCopyLastsTicks = 3 * kCellUpdateEveryTicks;
// A copy that moves an NPC further than this comes from a checkpoint or follows a gap, so the NPC
// teleports.
constexpr float kCopyJumpM = 4;
// This is outside any level. An anchor with a wrong tick could otherwise overflow a coordinate.
constexpr float kFarM = 100'000;

template <typename Claims, typename CellCopy>
void drop_claim(Claims& claims, CellCopy* copy) {
  claims.erase(std::remove(claims.begin(), claims.end(), copy), claims.end());
}

// Adds the changes that turn `shown` into `current`, and makes the two equal.
void show_properties(const PropertyValues& current, PropertyValues& shown,
                     proto::Changes& changes) {
  if (current == shown) return;
  for (const proto::PropertyChange& old : shown) {
    if (find_property(current, old.property) == nullptr)
      changes.properties.push_back({old.npc, old.property});
  }
  for (const proto::PropertyChange& now : current) {
    const proto::PropertyValue* old = find_property(shown, now.property);
    if (old == nullptr || *old != now.value) changes.properties.push_back(now);
  }
  shown = current;
}

}  // namespace

CellMerger::TrackedNpc& CellMerger::touch(proto::NpcId id) {
  TrackedNpc& tracked = tracked_[id];
  if (!std::exchange(tracked.changed, true)) changed_.push_back(id);
  return tracked;
}

void CellMerger::unclaim(proto::NpcId id, CellCopy& copy) { drop_claim(touch(id).claims, &copy); }

void CellMerger::clear(CellCopy& copy) {
  for (const auto& [id, body] : std::exchange(copy.bodies, {})) unclaim(id, copy);
  for (const auto& [place, event] : std::exchange(copy.events, {})) {
    drop_claim(event_claims_[place], &copy);
    changed_events_.insert(place);
  }
}

void CellMerger::note_epoch(DistrictId district, std::uint64_t epoch, proto::Tick now) {
  if (epoch <= epochs_[district]) return;
  epochs_[district] = epoch;
  for (auto& [key, copy] : cell_copies_) {
    if (copy.district != district) continue;
    out_of_step_.insert(key);
    copy.heard_at = now;
  }
}

void CellMerger::take(CellUpdate update, proto::Tick now) {
  note_epoch(update.district, update.epoch, now);
  if (update.epoch < epochs_[update.district]) return;
  if (update.cell == kWorldCell) {
    if (update.district == sim::kFirstDistrict) world_properties_ = std::move(update.properties);
    return;
  }
  const CopyKey key{update.cell, update.district};
  const auto [entry, is_new] = cell_copies_.try_emplace(key, CellCopy{update.district});
  CellCopy& copy = entry->second;
  if (update.fresh) {
    out_of_step_.erase(key);
    ++copies_;
  } else if (is_new || update.sequence != copy.next_sequence) {
    gaps_ += out_of_step_.insert(key).second && !is_new ? 1 : 0;
  }
  copy.next_sequence = update.sequence + 1;
  copy.heard_at = now;
  take_bodies(update, copy, now);
  for (const proto::PlaceEvent& event : update.place_events) {
    auto& claims = event_claims_[event.place];
    drop_claim(claims, &copy);
    copy.events.erase(event.place);
    changed_events_.insert(event.place);
    if (!event.opened) continue;
    claims.push_back(&copy);
    copy.events[event.place] = event;
  }
  std::ranges::move(update.npc_events, std::back_inserter(npc_events_));
}

void CellMerger::take_bodies(CellUpdate& update, CellCopy& copy, proto::Tick now) {
  for (const proto::Disappearance& gone : update.gone) {
    if (copy.bodies.erase(gone.npc) == 0) continue;
    unclaim(gone.npc, copy);
    if (gone.reason == Gone::kGoneElsewhere) {
      in_transit_[gone.npc] = now + kInTransitTicks;
    } else {
      tracked_[gone.npc].why_gone = gone.reason;
      in_transit_.erase(gone.npc);
    }
  }
  if (update.fresh) clear(copy);
  for (VisibleBody& body : update.come) {
    const proto::NpcId id = body.look.npc;
    TrackedNpc& tracked = touch(id);
    drop_claim(tracked.claims, &copy);
    tracked.claims.push_back(&copy);
    body.teleported |= update.fresh && tracked.shown &&
                       glm::distance(proto::position_at(tracked.shown->anchor, now),
                                     proto::position_at(body.look.anchor, now)) > kCopyJumpM;
    copy.bodies[id] = std::move(body);
  }
  for (const proto::AnchorChange& moved : update.anchors) {
    const auto found = copy.bodies.find(moved.npc);
    if (found == copy.bodies.end()) continue;
    found->second.look.anchor = moved.anchor;
    found->second.teleported |= moved.teleported;
    touch(moved.npc);
  }
  for (const proto::DoingChange& changed : update.doings) {
    const auto found = copy.bodies.find(changed.npc);
    if (found == copy.bodies.end()) continue;
    found->second.look.doing = changed.doing;
    touch(changed.npc);
  }
  for (proto::PropertyChange& changed : update.properties) {
    const auto found = copy.bodies.find(changed.npc);
    if (found == copy.bodies.end()) continue;
    touch(changed.npc);
    set_property(found->second.properties, std::move(changed));
  }
}

void CellMerger::forget(Cell cell) {
  for (auto entry = cell_copies_.lower_bound({cell, 0});
       entry != cell_copies_.end() && entry->first.first == cell;
       entry = cell_copies_.erase(entry)) {
    clear(entry->second);
    out_of_step_.erase(entry->first);
  }
}

void CellMerger::halt(DistrictId district, proto::Tick last_heard) {
  for (auto& [key, copy] : cell_copies_) {
    if (copy.district != district) continue;
    out_of_step_.insert(key);
    for (auto& [id, body] : copy.bodies) {
      proto::Anchor& anchor = body.look.anchor;
      if (!anchor.moving()) continue;
      const glm::vec3 at = glm::clamp(proto::position_at(anchor, last_heard), -kFarM, kFarM);
      anchor = proto::make_anchor(last_heard, at, {},
                                  {anchor.velocity_mm_per_tick.x, anchor.velocity_mm_per_tick.z});
      touch(id);
    }
  }
}

void CellMerger::drop_expired_copies(sim::DistrictSet live, proto::Tick now) {
  for (auto entry = cell_copies_.begin(); entry != cell_copies_.end();) {
    CellCopy& copy = entry->second;
    if (!live[copy.district]) copy.heard_at = now;
    const bool is_known_empty =
        copy.bodies.empty() && copy.events.empty() && !out_of_step_.contains(entry->first);
    if (is_known_empty || now - copy.heard_at <= kCopyLastsTicks) {
      ++entry;
      continue;
    }
    clear(copy);
    out_of_step_.erase(entry->first);
    entry = cell_copies_.erase(entry);
  }
}

void CellMerger::show(VisibleBody& body, TrackedNpc& tracked, proto::Changes& changes) {
  const proto::Appearance& look = body.look;
  if (!tracked.shown) {
    changes.appeared.push_back(look);
    if (!body.name.empty()) changes.names.push_back({look.npc, body.name});
  } else {
    if (look.anchor != tracked.shown->anchor || body.teleported) {
      changes.anchors.push_back({look.npc, look.anchor, body.teleported});
    }
    if (look.doing != tracked.shown->doing) changes.doings.push_back({look.npc, look.doing});
  }
  show_properties(body.properties, tracked.shown_properties, changes);
  tracked.shown = look;
  tracked.why_gone = Gone::kGoneElsewhere;
  body.teleported = false;
}

void CellMerger::show_event(proto::PlaceId place, proto::Changes& changes) {
  const auto& claims = event_claims_[place];
  const auto shown = shown_events_.find(place);
  if (claims.empty()) {
    event_claims_.erase(place);
    if (shown == shown_events_.end()) return;
    changes.place_events.push_back(shown->second);
    changes.place_events.back().opened = false;
    shown_events_.erase(shown);
    return;
  }
  const proto::PlaceEvent& event = claims.back()->events.at(place);
  if (shown != shown_events_.end() && shown->second.performer == event.performer &&
      shown->second.performing_avatar == event.performing_avatar) {
    return;
  }
  changes.place_events.push_back(shown_events_[place] = event);
}

void CellMerger::finish_tick(sim::DistrictSet live, proto::Changes& changes) {
  const proto::Tick now = changes.tick;
  if (now - reviewed_at_ >= kCellUpdateEveryTicks / 2) {
    reviewed_at_ = now;
    drop_expired_copies(live, now);
  }
  absl::erase_if(in_transit_, [&](const auto& one) {
    if (now >= one.second) touch(one.first);
    return now >= one.second;
  });
  for (const proto::NpcId id : std::exchange(changed_, {})) {
    TrackedNpc& tracked = tracked_.at(id);
    tracked.changed = false;
    if (!tracked.claims.empty()) {
      in_transit_.erase(id);
      show(tracked.claims.back()->bodies.at(id), tracked, changes);
    } else if (!tracked.shown || !in_transit_.contains(id)) {
      if (tracked.shown) changes.disappeared.push_back({id, tracked.why_gone});
      in_transit_.erase(id);
      tracked_.erase(id);
    }
  }
  for (const proto::PlaceId place : std::exchange(changed_events_, {})) show_event(place, changes);
  show_properties(world_properties_, shown_world_properties_, changes);
  changes.npc_events = std::exchange(npc_events_, {});
}

std::vector<Cell> CellMerger::out_of_step() const {
  std::vector<Cell> cells;
  cells.reserve(out_of_step_.size());
  for (const auto& [cell, district] : out_of_step_) cells.push_back(cell);
  return cells;
}

bool CellMerger::has_copy(Cell cell, DistrictId district) const {
  return cell_copies_.contains({cell, district}) && !out_of_step_.contains({cell, district});
}

std::optional<DistrictId> CellMerger::district_of(proto::NpcId id) const {
  const auto found = tracked_.find(id);
  if (found == tracked_.end() || found->second.claims.empty()) return std::nullopt;
  return found->second.claims.back()->district;
}

void CellMerger::add_in_transit(proto::Tick tick, proto::Truth& truth) const {
  absl::btree_map<proto::NpcId, proto::Tick> missing = in_transit_;
  for (const proto::TrueNpc& npc : truth) missing.erase(npc.npc);
  for (const auto& [id, until] : missing) {
    const proto::Appearance& look = *tracked_.at(id).shown;
    truth.push_back(
        {id, proto::position_at(look.anchor, tick), look.doing.activity, look.doing.animation});
  }
}

}  // namespace townsfolk::cluster
