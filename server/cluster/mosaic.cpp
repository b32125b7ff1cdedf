#include "server/cluster/mosaic.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "server/cluster/cell_feed.h"

namespace townsfolk::cluster {
namespace {

using Gone = proto::Disappearance::Reason;

// After this long with no word of a cell, a district that is live has nothing in it.
constexpr proto::Tick kShelfLastsTicks = 3 * kCellNewsEveryTicks;
// A copy that puts an NPC this far from where it was shown is of a checkpoint, or follows a gap.
constexpr float kCopyJumpM = 4;
// Beyond any level. An anchor with a wrong tick could lead further than a coordinate holds.
constexpr float kFarM = 100'000;

template <typename Claims, typename Shelf>
void drop_claim(Claims& claims, Shelf* shelf) {
  claims.erase(std::remove(claims.begin(), claims.end(), shelf), claims.end());
}

}  // namespace

Mosaic::Known& Mosaic::touch(proto::NpcId id) {
  Known& known = known_[id];
  if (!std::exchange(known.changed, true)) changed_.push_back(id);
  return known;
}

void Mosaic::unclaim(proto::NpcId id, Shelf& shelf) { drop_claim(touch(id).claims, &shelf); }

void Mosaic::clear(Shelf& shelf) {
  for (const auto& [id, figure] : std::exchange(shelf.figures, {})) unclaim(id, shelf);
  for (const auto& [place, event] : std::exchange(shelf.events, {})) {
    drop_claim(event_claims_[place], &shelf);
    changed_events_.insert(place);
  }
}

void Mosaic::note_epoch(DistrictId district, std::uint64_t epoch, proto::Tick now) {
  if (epoch <= epochs_[district]) return;
  epochs_[district] = epoch;
  for (auto& [key, shelf] : shelves_) {
    if (shelf.district != district) continue;
    out_of_step_.insert(key);
    shelf.heard_at = now;
  }
}

void Mosaic::take(CellNews news, proto::Tick now) {
  note_epoch(news.district, news.epoch, now);
  if (news.epoch < epochs_[news.district]) return;
  const ShelfKey key{news.cell, news.district};
  const auto [entry, is_new] = shelves_.try_emplace(key, Shelf{news.district});
  Shelf& shelf = entry->second;
  if (news.fresh) {
    out_of_step_.erase(key);
    ++copies_;
  } else if (is_new || news.sequence != shelf.next_sequence) {
    gaps_ += out_of_step_.insert(key).second && !is_new ? 1 : 0;
  }
  shelf.next_sequence = news.sequence + 1;
  shelf.heard_at = now;
  take_figures(news, shelf, now);
  for (const proto::PlaceEvent& event : news.place_events) {
    auto& claims = event_claims_[event.place];
    drop_claim(claims, &shelf);
    shelf.events.erase(event.place);
    changed_events_.insert(event.place);
    if (!event.opened) continue;
    claims.push_back(&shelf);
    shelf.events[event.place] = event;
  }
  std::ranges::move(news.npc_events, std::back_inserter(npc_events_));
}

void Mosaic::take_figures(CellNews& news, Shelf& shelf, proto::Tick now) {
  for (const proto::Disappearance& gone : news.gone) {
    if (shelf.figures.erase(gone.npc) == 0) continue;
    unclaim(gone.npc, shelf);
    if (gone.reason == Gone::kGoneElsewhere) {
      between_[gone.npc] = now + kBetweenTicks;
    } else {
      known_[gone.npc].why_gone = gone.reason;
      between_.erase(gone.npc);
    }
  }
  if (news.fresh) clear(shelf);
  for (Figure& figure : news.come) {
    const proto::NpcId id = figure.look.npc;
    Known& known = touch(id);
    drop_claim(known.claims, &shelf);
    known.claims.push_back(&shelf);
    figure.teleported |= news.fresh && known.shown &&
                         glm::distance(proto::position_at(known.shown->anchor, now),
                                       proto::position_at(figure.look.anchor, now)) > kCopyJumpM;
    shelf.figures[id] = std::move(figure);
  }
  for (const proto::AnchorChange& moved : news.anchors) {
    const auto found = shelf.figures.find(moved.npc);
    if (found == shelf.figures.end()) continue;
    found->second.look.anchor = moved.anchor;
    found->second.teleported |= moved.teleported;
    touch(moved.npc);
  }
  for (const proto::DoingChange& changed : news.doings) {
    const auto found = shelf.figures.find(changed.npc);
    if (found == shelf.figures.end()) continue;
    found->second.look.doing = changed.doing;
    touch(changed.npc);
  }
}

void Mosaic::forget(Cell cell) {
  for (auto entry = shelves_.lower_bound({cell, 0});
       entry != shelves_.end() && entry->first.first == cell; entry = shelves_.erase(entry)) {
    clear(entry->second);
    out_of_step_.erase(entry->first);
  }
}

void Mosaic::halt(DistrictId district, proto::Tick last_heard) {
  for (auto& [key, shelf] : shelves_) {
    if (shelf.district != district) continue;
    out_of_step_.insert(key);
    for (auto& [id, figure] : shelf.figures) {
      proto::Anchor& anchor = figure.look.anchor;
      if (!anchor.moving()) continue;
      const glm::vec3 at = glm::clamp(proto::position_at(anchor, last_heard), -kFarM, kFarM);
      anchor = proto::make_anchor(last_heard, at, {},
                                  {anchor.velocity_mm_per_tick.x, anchor.velocity_mm_per_tick.z});
      touch(id);
    }
  }
}

void Mosaic::drop_unheard_shelves(sim::DistrictSet live, proto::Tick now) {
  for (auto entry = shelves_.begin(); entry != shelves_.end();) {
    Shelf& shelf = entry->second;
    if (!live[shelf.district]) shelf.heard_at = now;
    const bool is_known_empty =
        shelf.figures.empty() && shelf.events.empty() && !out_of_step_.contains(entry->first);
    if (is_known_empty || now - shelf.heard_at <= kShelfLastsTicks) {
      ++entry;
      continue;
    }
    clear(shelf);
    out_of_step_.erase(entry->first);
    entry = shelves_.erase(entry);
  }
}

void Mosaic::show(Figure& figure, Known& known, proto::Changes& changes) {
  const proto::Appearance& look = figure.look;
  if (!known.shown) {
    changes.appeared.push_back(look);
    if (!figure.name.empty()) changes.names.push_back({look.npc, figure.name});
  } else {
    if (look.anchor != known.shown->anchor || figure.teleported) {
      changes.anchors.push_back({look.npc, look.anchor, figure.teleported});
    }
    if (look.doing != known.shown->doing) changes.doings.push_back({look.npc, look.doing});
  }
  known.shown = look;
  known.why_gone = Gone::kGoneElsewhere;
  figure.teleported = false;
}

void Mosaic::show_event(proto::PlaceId place, proto::Changes& changes) {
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

void Mosaic::finish_tick(sim::DistrictSet live, proto::Changes& changes) {
  const proto::Tick now = changes.tick;
  if (now - reviewed_at_ >= kCellNewsEveryTicks / 2) {
    reviewed_at_ = now;
    drop_unheard_shelves(live, now);
  }
  absl::erase_if(between_, [&](const auto& one) {
    if (now >= one.second) touch(one.first);
    return now >= one.second;
  });
  for (const proto::NpcId id : std::exchange(changed_, {})) {
    Known& known = known_.at(id);
    known.changed = false;
    if (!known.claims.empty()) {
      between_.erase(id);
      show(known.claims.back()->figures.at(id), known, changes);
    } else if (!known.shown || !between_.contains(id)) {
      if (known.shown) changes.disappeared.push_back({id, known.why_gone});
      between_.erase(id);
      known_.erase(id);
    }
  }
  for (const proto::PlaceId place : std::exchange(changed_events_, {})) show_event(place, changes);
  changes.npc_events = std::exchange(npc_events_, {});
}

std::vector<Cell> Mosaic::out_of_step() const {
  std::vector<Cell> cells;
  cells.reserve(out_of_step_.size());
  for (const auto& [cell, district] : out_of_step_) cells.push_back(cell);
  return cells;
}

bool Mosaic::has_copy(Cell cell, DistrictId district) const {
  return shelves_.contains({cell, district}) && !out_of_step_.contains({cell, district});
}

std::optional<DistrictId> Mosaic::district_of(proto::NpcId id) const {
  const auto found = known_.find(id);
  if (found == known_.end() || found->second.claims.empty()) return std::nullopt;
  return found->second.claims.back()->district;
}

void Mosaic::add_those_between(proto::Tick tick, proto::Truth& truth) const {
  absl::btree_map<proto::NpcId, proto::Tick> missing = between_;
  for (const proto::TrueNpc& npc : truth) missing.erase(npc.npc);
  for (const auto& [id, until] : missing) {
    const proto::Appearance& look = *known_.at(id).shown;
    truth.push_back(
        {id, proto::position_at(look.anchor, tick), look.doing.activity, look.doing.animation});
  }
}

}  // namespace townsfolk::cluster
