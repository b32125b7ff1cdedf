#include "server/cluster/replication/cell_feed.h"

#include <algorithm>

#include "server/stream/text.h"

namespace townsfolk::cluster {
namespace {

// Every body's cell is checked once in this many ticks of the town. In that time, a body slower
// than 20 m/s stays within kFilingMarginM.
constexpr std::size_t kCellCheckEveryTicks = 16;

}  // namespace

CellFeed::CellFeed(const WorldSummary& world_summary, DistrictId district, std::uint64_t epoch)
    : world_summary_(world_summary),
      grid_(world_summary.grid()),
      district_(district),
      epoch_(epoch),
      occupants_(grid_.size()) {}

void CellFeed::watch(Cell cell) { watched_.try_emplace(cell, Watched{{cell, district_, epoch_}}); }

void CellFeed::want_copy(Cell cell) {
  if (cell == kWorldCell) world_.copy_wanted = true;
  if (const auto found = watched_.find(cell); found != watched_.end())
    found->second.copy_wanted = true;
}

CellUpdate* CellFeed::update_of(Cell cell) {
  const auto found = watched_.find(cell);
  return found == watched_.end() ? nullptr : &found->second.update;
}

VisibleBody* CellFeed::change(proto::NpcId id, std::uint8_t what) {
  const auto found = index_of_.find(id);
  if (found == index_of_.end()) return nullptr;
  std::uint8_t& changes = changes_[found->second];
  if (changes == 0) changed_.push_back(id);
  changes |= what | kListed;
  return &bodies_[found->second];
}

void CellFeed::remove(proto::NpcId id, proto::Disappearance::Reason reason) {
  const auto entry = index_of_.extract(id);
  if (!entry) return;
  const std::uint32_t index = entry.mapped();
  if (const Cell cell = cells_[index]; cell != kNoCell) {
    --occupants_[cell];
    if (CellUpdate* update = update_of(cell)) update->gone.push_back({id, reason});
  }
  if (index + 1 != bodies_.size()) {
    bodies_[index] = std::move(bodies_.back());
    cells_[index] = cells_.back();
    changes_[index] = changes_.back();
    index_of_[bodies_[index].look.npc] = index;
  }
  bodies_.pop_back();
  cells_.pop_back();
  changes_.pop_back();
}

void CellFeed::apply_place_event(const proto::PlaceEvent& event) {
  const Cell cell = grid_.cell_of(world_summary_.info.places[event.place].position);
  occupants_[cell] -= open_events_.erase(event.place);
  if (event.opened) {
    open_events_[event.place] = event;
    ++occupants_[cell];
  }
  if (CellUpdate* update = update_of(cell)) update->place_events.push_back(event);
}

void CellFeed::apply_property(proto::PropertyChange change) {
  const std::vector<proto::PropertyInfo>& declared = world_summary_.info.properties;
  if (change.property >= declared.size()) return;
  const proto::PropertyInfo& info = declared[change.property];
  const bool is_of_world = change.npc == proto::kNoNpc;
  if (!info.accepts(change.value) || is_of_world != (info.scope == proto::PropertyScope::kWorld))
    return;
  if (auto* text = std::get_if<std::string>(&change.value)) {
    text->resize(stream::clip(*text, proto::kPropertyTextBytesMax).size());
  }
  if (is_of_world) {
    set_property(world_.update.properties, std::move(change));
    world_.copy_wanted = true;
  } else if (const auto found = index_of_.find(change.npc); found != index_of_.end()) {
    // A body that has just appeared is sent whole, with its properties.
    if (cells_[found->second] != kNoCell)
      changed_properties_.emplace_back(change.npc, change.property);
    set_property(bodies_[found->second].properties, std::move(change));
  }
}

// Sends only each property's last value, to the cell that the body is in now.
void CellFeed::add_property_changes() {
  std::ranges::sort(changed_properties_);
  changed_properties_.erase(std::ranges::unique(changed_properties_).begin(),
                            changed_properties_.end());
  for (const auto& [npc, property] : changed_properties_) {
    const auto found = index_of_.find(npc);
    CellUpdate* update = found == index_of_.end() ? nullptr : update_of(cells_[found->second]);
    if (update == nullptr) continue;
    const proto::PropertyValue* value = find_property(bodies_[found->second].properties, property);
    update->properties.push_back(
        {npc, property, value != nullptr ? *value : proto::PropertyValue()});
  }
  changed_properties_.clear();
}

// The update is repeated every second, so a gateway that loses one needs no request.
void CellFeed::publish_world(proto::Tick tick, const std::function<void(const CellUpdate&)>& send) {
  if (district_ != sim::kFirstDistrict || world_summary_.info.properties.empty()) return;
  if (!std::exchange(world_.copy_wanted, false) && tick - world_.sent_at < kCellUpdateEveryTicks)
    return;
  world_.update.tick = world_.sent_at = tick;
  send(world_.update);
}

void CellFeed::apply(const proto::Changes& changes) {
  ++ticks_applied_;
  for (const proto::Disappearance& gone : changes.disappeared) remove(gone.npc, gone.reason);
  for (const proto::Appearance& look : changes.appeared) {
    remove(look.npc, proto::Disappearance::Reason::kGoneElsewhere);
    index_of_[look.npc] = bodies_.size();
    bodies_.push_back({look});
    cells_.push_back(kNoCell);
    changes_.push_back(0);
    change(look.npc, 0);
  }
  for (const proto::Naming& naming : changes.names) {
    if (VisibleBody* body = change(naming.npc, 0)) body->name = stream::clip(naming.name);
  }
  for (const proto::AnchorChange& moved : changes.anchors) {
    if (VisibleBody* body = change(moved.npc, kMoved)) {
      body->look.anchor = moved.anchor;
      body->teleported |= moved.teleported;
    }
  }
  for (const proto::DoingChange& changed : changes.doings) {
    if (VisibleBody* body = change(changed.npc, kChangedDoing)) body->look.doing = changed.doing;
  }
  for (const proto::PropertyChange& changed : changes.properties) apply_property(changed);
  for (const proto::PlaceEvent& event : changes.place_events) apply_place_event(event);
  for (const proto::NpcEvent& event : changes.npc_events) {
    npc_events_.push_back(
        {event.kind, event.npc, event.avatar, std::string(stream::clip(event.text))});
  }
}

void CellFeed::assign_cell(std::uint32_t index, proto::Tick tick) {
  VisibleBody& body = bodies_[index];
  const proto::Appearance& look = body.look;
  const std::uint8_t changes = std::exchange(changes_[index], 0);
  const Cell cell = grid_.cell_of(proto::position_at(look.anchor, tick));
  const Cell before = std::exchange(cells_[index], cell);
  if (cell == before && changes == 0) return;
  CellUpdate* update = update_of(cell);
  if (cell != before) {
    ++occupants_[cell];
    if (before != kNoCell) --occupants_[before];
    if (CellUpdate* left = update_of(before)) {
      left->gone.push_back({look.npc, proto::Disappearance::Reason::kGoneElsewhere});
    }
    if (update != nullptr) update->come.push_back(body);
  } else if (update != nullptr) {
    if ((changes & kMoved) != 0)
      update->anchors.push_back({look.npc, look.anchor, body.teleported});
    if ((changes & kChangedDoing) != 0) update->doings.push_back({look.npc, look.doing});
  }
  body.teleported = false;
  body.look.reason = proto::Appearance::Reason::kWasElsewhere;
}

// The tick's own changes follow a copy. They add what a copy lacks: why a body appeared, and which
// bodies teleported.
void CellFeed::make_copies() {
  std::vector<CellUpdate*> copy_of;
  absl::flat_hash_map<Cell, std::vector<VisibleBody>> come;
  for (auto& [cell, watched] : watched_) {
    if (!watched.copy_wanted || !is_occupied(cell)) continue;
    copy_of.resize(occupants_.size());
    copy_of[cell] = &watched.update;
    come[cell] = std::exchange(watched.update.come, {});
    watched.update.place_events.clear();
  }
  if (copy_of.empty()) return;
  for (std::size_t index = 0; index < bodies_.size(); ++index) {
    if (CellUpdate* update = copy_of[cells_[index]]) update->come.push_back(bodies_[index]);
  }
  for (const auto& [cell, bodies] : come) {
    copy_of[cell]->come.insert(copy_of[cell]->come.end(), bodies.begin(), bodies.end());
  }
  for (const auto& [place, event] : open_events_) {
    if (CellUpdate* update = copy_of[grid_.cell_of(world_summary_.info.places[place].position)]) {
      update->place_events.push_back(event);
    }
  }
}

void CellFeed::publish(proto::Tick tick, const std::function<void(const CellUpdate&)>& send) {
  for (const proto::NpcId id : changed_) {
    if (const auto found = index_of_.find(id); found != index_of_.end())
      assign_cell(found->second, tick);
  }
  changed_.clear();
  const std::size_t ticks = std::min(std::exchange(ticks_applied_, 0), kCellCheckEveryTicks);
  for (std::size_t left =
           (bodies_.size() * ticks + kCellCheckEveryTicks - 1) / kCellCheckEveryTicks;
       left > 0; --left) {
    if (++next_checked_ >= bodies_.size()) next_checked_ = 0;
    assign_cell(next_checked_, tick);
  }
  for (proto::NpcEvent& event : std::exchange(npc_events_, {})) {
    const auto found = index_of_.find(event.npc);
    CellUpdate* update = found == index_of_.end() ? nullptr : update_of(cells_[found->second]);
    if (update != nullptr) update->npc_events.push_back(std::move(event));
  }
  add_property_changes();
  make_copies();
  publish_world(tick, send);

  const sim::Layout layout = world_summary_.layout();
  for (auto& [cell, watched] : watched_) {
    CellUpdate& update = watched.update;
    const bool occupied = is_occupied(cell);
    const bool copied = std::exchange(watched.copy_wanted, false);
    // Only the district that contains a cell reports that the cell is empty.
    const bool owed = copied && (occupied || layout.at(grid_.centre_of(cell)) == district_);
    const bool overdue = occupied && tick - watched.sent_at >= kCellUpdateEveryTicks;
    if (update.is_empty() && !owed && !overdue) continue;
    update.fresh = copied || !watched.was_occupied;
    update.tick = watched.sent_at = tick;
    watched.was_occupied = occupied;
    do {
      send(update.take_part());
    } while (!update.is_empty());
  }
}

void CellFeed::for_each_npc(proto::Tick tick, const std::function<void(glm::vec3)>& visit) const {
  for (const VisibleBody& body : bodies_) visit(proto::position_at(body.look.anchor, tick));
}

}  // namespace townsfolk::cluster
