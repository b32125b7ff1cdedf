#include "tools/sdk/cpp/replica.h"

#include <algorithm>
#include <utility>

#include "aoi/prefetch.h"
#include "tools/sdk/cpp/decode.h"

namespace townsfolk::client {
namespace {

// Handles are dense. This limit keeps a bad frame from allocating much more memory than its size.
constexpr std::size_t kHandleGapMax = proto::kServerMessageBytesMax;

enum FrameField : std::uint8_t {
  kFrameTick = 1,
  kLeaves = 4,
  kNpcs = 5,
  kAvatars = 6,
  kPlaceEvents = 7,
  kMotions = 8,
  kDoings = 9,
  kNpcEvents = 10,
  kFeelings = 12,
  kProperties = 13,
};

proto::NameId index_into(const std::vector<std::string>& table, std::uint64_t index) {
  if (index >= table.size()) throw BrokenProtocol{"a frame with a name that is not in its table"};
  return static_cast<proto::NameId>(index);
}

// Returns false if the property already had this value.
bool set_property(Properties& properties, const std::string& name,
                  const proto::PropertyValue& value) {
  if (value.index() == 0) return properties.erase(name) > 0;
  return std::exchange(properties[name], value) != value;
}

// Reads the first fields of a message as columns, and checks that their lengths are equal.
template <std::size_t... Index>
auto equal_columns(const Message& message, std::index_sequence<Index...> /*fields*/) {
  const std::array columns = {message.column(Index + 1)...};
  if (((columns[Index].size() != columns[0].size()) || ...)) {
    throw BrokenProtocol{"a frame with uneven columns"};
  }
  return columns;
}

}  // namespace

const Body* Replica::find_npc(proto::NpcId id) const {
  const auto found = npc_handles_.find(id);
  return found == npc_handles_.end() ? nullptr : &bodies_[found->second];
}

Body& Replica::body_of(std::uint64_t handle) {
  if (handle >= bodies_.size() || bodies_[handle].kind == Body::Kind::kNone) {
    throw BrokenProtocol{"a frame with news of something that is not in view"};
  }
  return bodies_[handle];
}

void Replica::prefetch(std::uint64_t handle, std::size_t first_byte, std::size_t end_byte) const {
  if (handle >= bodies_.size()) return;
  for (std::size_t at = first_byte; at < end_byte; at += 64) {
    aoi::prefetch(reinterpret_cast<const char*>(&bodies_[handle]) + at);
  }
}

void Replica::admit(proto::Handle handle) {
  const bool free = handle < bodies_.size() ? bodies_[handle].kind == Body::Kind::kNone
                                            : handle - bodies_.size() < kHandleGapMax;
  if (!free || open_events_.contains(handle)) {
    throw BrokenProtocol{"a frame with a handle that is not free"};
  }
  if (handle >= bodies_.size()) bodies_.resize(handle + 1);
  entered_.push_back(handle);
}

void Replica::apply(const Message& frame, const Welcome& welcome, std::optional<double> drawn_tick,
                    Listener& listener) {
  thread_local std::vector<proto::Motion> motions;
  decode_motions(frame.child(kMotions), frame.i64(kFrameTick), motions);
  // The bodies that a frame names are scattered, and mostly not in the cache.
  for (const FrameField field : {kLeaves, kDoings}) {
    if (!frame.has(field)) continue;
    Column handles = frame.child(field).column(1);
    for (std::size_t row = 0; row < handles.size(); ++row) {
      prefetch(handles.next(), field == kLeaves ? 0 : sizeof(Track), sizeof(Body));
    }
  }
  if (frame.has(kLeaves)) apply_leaves(frame.child(kLeaves), listener);
  apply_enters(frame, welcome);
  apply_motions(motions, drawn_tick);
  if (frame.has(kDoings)) apply_doings(frame, welcome);
  if (frame.has(kFeelings)) apply_feelings(frame.child(kFeelings), welcome);
  announce(frame, apply_properties(frame, welcome), listener);
}

void Replica::clear(Listener& listener) {
  for (const proto::Handle handle : entered_) {
    bodies_[handle] = {};
    open_events_.erase(handle);
  }
  for_each_body([&](const Body& body) { listener.on_leave(body, kViewEnded); });
  for (const auto& [handle, event] : open_events_) listener.on_event_leave(event, kViewEnded);
  for (const auto& [name, value] : std::exchange(world_properties_, {})) {
    listener.on_property(nullptr, name, {});
  }
  *this = {};
}

void Replica::apply_leaves(const Message& leaves, Listener& listener) {
  auto [handles, reasons] = equal_columns(leaves, std::make_index_sequence<2>());
  for (std::size_t row = 0; row < handles.size(); ++row) {
    const auto handle = static_cast<proto::Handle>(handles.next());
    const auto reason = static_cast<proto::LeaveReason>(reasons.next());
    if (const auto event = open_events_.extract(handle)) {
      listener.on_event_leave(event.mapped(), reason);
      continue;
    }
    Body& body = body_of(handle);
    listener.on_leave(body, reason);
    if (body.kind == Body::Kind::kNpc) npc_handles_.erase(body.id);
    body = {};
  }
}

void Replica::apply_enters(const Message& frame, const Welcome& welcome) {
  frame.for_each(kNpcs, [&](std::string_view bytes) {
    const Message enter(bytes);
    const proto::Handle handle = enter.u32(1);
    admit(handle);
    bodies_[handle] = {.kind = Body::Kind::kNpc,
                       .enter_reason = static_cast<proto::EnterReason>(enter.u32(6)),
                       .role = index_into(welcome.roles, enter.u32(3)),
                       .id = enter.u32(2),
                       .appearance_seed = enter.u32(4),
                       .length_m = static_cast<float>(enter.u32(7)) / 1000,
                       .name = std::string(enter.text(5))};
    if (!npc_handles_.try_emplace(enter.u32(2), handle).second) {
      throw BrokenProtocol{"a frame with an NPC that is in view already"};
    }
  });
  frame.for_each(kAvatars, [&](std::string_view bytes) {
    const Message enter(bytes);
    admit(enter.u32(1));
    bodies_[enter.u32(1)] = {.kind = Body::Kind::kAvatar, .id = enter.u32(2)};
  });
  frame.for_each(kPlaceEvents, [&](std::string_view bytes) {
    const Message enter(bytes);
    admit(enter.u32(1));
    open_events_[enter.u32(1)] = {.place = decode_place(enter.child(2)),
                                  .performer = enter.has(3) ? enter.u32(3) : proto::kNoNpc,
                                  .activity = index_into(welcome.activities, enter.u32(4)),
                                  .opened_tick = enter.i64(5),
                                  .performing_avatar = enter.u32(6)};
  });
}

void Replica::apply_motions(const std::vector<proto::Motion>& motions,
                            std::optional<double> drawn_tick) {
  constexpr std::size_t kRowsAhead = 12;
  std::size_t fetched = 0;
  for (std::size_t row = 0; row < motions.size(); ++row) {
    for (; fetched < std::min(row + kRowsAhead, motions.size()); ++fetched) {
      prefetch(motions[fetched].handle, 0, sizeof(Track));
    }
    const proto::Motion& motion = motions[row];
    body_of(motion.handle).track.add(motion.anchor, motion.teleported, drawn_tick);
  }
  for (const proto::Handle handle : entered_) {
    if (bodies_[handle].kind != Body::Kind::kNone && bodies_[handle].track.empty()) {
      throw BrokenProtocol{"a frame with an enter that has no motion"};
    }
  }
}

void Replica::apply_doings(const Message& frame, const Welcome& welcome) {
  auto [handles, activities, animations, ages] =
      equal_columns(frame.child(kDoings), std::make_index_sequence<4>());
  for (std::size_t row = 0; row < handles.size(); ++row) {
    proto::Doing& doing = body_of(handles.next()).doing;
    doing.activity = index_into(welcome.activities, activities.next());
    doing.animation = index_into(welcome.animations, animations.next());
    // Unsigned, so that no pair of numbers overflows.
    doing.activity_start = static_cast<proto::Tick>(frame.u64(kFrameTick) - ages.next());
  }
}

void Replica::apply_feelings(const Message& feelings, const Welcome& welcome) {
  auto [handles, emotions, intensities, expressions] =
      equal_columns(feelings, std::make_index_sequence<4>());
  for (std::size_t row = 0; row < handles.size(); ++row) {
    body_of(handles.next()).doing.feeling = {
        static_cast<std::uint8_t>(index_into(welcome.emotions, emotions.next())),
        static_cast<std::uint8_t>(std::min<std::uint64_t>(intensities.next(), UINT8_MAX)),
        index_into(welcome.expressions, expressions.next())};
  }
}

std::vector<Replica::ChangedProperty> Replica::apply_properties(const Message& frame,
                                                                const Welcome& welcome) {
  std::vector<ChangedProperty> changed;
  frame.for_each(kProperties, [&](std::string_view bytes) {
    const Message update(bytes);
    if (update.u32(2) >= welcome.properties.size()) {
      throw BrokenProtocol{"a frame with a property that is not in its table"};
    }
    const std::string& name = welcome.properties[update.u32(2)].name;
    Body* body = update.has(1) ? &body_of(update.u32(1)) : nullptr;
    proto::PropertyValue value = decode_property_value(update);
    if (set_property(body != nullptr ? body->properties : world_properties_, name, value)) {
      changed.push_back({body, &name, std::move(value)});
    }
  });
  return changed;
}

// This runs last, so that the listener sees only complete records.
void Replica::announce(const Message& frame, const std::vector<ChangedProperty>& properties,
                       Listener& listener) {
  std::vector<proto::Handle> entered = std::exchange(entered_, {});
  for (const proto::Handle handle : entered) {
    if (bodies_[handle].kind == Body::Kind::kNone) {
      listener.on_event_enter(open_events_[handle]);
    } else {
      listener.on_enter(bodies_[handle]);
    }
  }
  std::ranges::sort(entered);
  const auto report_changes = [&](FrameField field, void (Listener::*callback)(const Body&)) {
    if (!frame.has(field)) return;
    Column handles = frame.child(field).column(1);
    for (std::size_t row = 0; row < handles.size(); ++row) {
      const auto handle = static_cast<proto::Handle>(handles.next());
      if (!std::ranges::binary_search(entered, handle)) (listener.*callback)(bodies_[handle]);
    }
  };
  report_changes(kDoings, &Listener::on_doing);
  report_changes(kFeelings, &Listener::on_feeling);
  for (const auto& [body, name, value] : properties) {
    if (body != nullptr &&
        std::ranges::binary_search(entered, static_cast<proto::Handle>(body - bodies_.data())))
      continue;
    listener.on_property(body, *name, value);
  }
  frame.for_each(kNpcEvents, [&](std::string_view bytes) {
    using Kind = proto::NpcEvent::Kind;
    const Message event(bytes);
    const Body& body = body_of(event.u32(2));
    const std::uint32_t kind = event.u32(1) - 1;
    // A newer server may know more kinds.
    if (kind > static_cast<std::uint32_t>(Kind::kCue) || body.kind != Body::Kind::kNpc) return;
    listener.on_npc_event(
        {static_cast<Kind>(kind), body.id, event.u32(3), std::string(event.text(4))});
  });
}

}  // namespace townsfolk::client
