#include "server/stream/frames/frame_writer.h"

#include "server/stream/replies.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::stream {
namespace {

using proto::WireWriter;
using v1::Frame;

static_assert(static_cast<int>(proto::LeaveReason::kEmigrated) == v1::LeaveReason_MAX);
static_assert(static_cast<int>(proto::EnterReason::kBorn) == v1::EnterReason_MAX);
static_assert(static_cast<int>(proto::NpcEvent::Kind::kCue) + 1 == v1::NPC_EVENT_KIND_CUE);

constexpr auto kHandleOf = [](const auto& row) { return row.handle; };

void write_calendar(const Scene& scene, WireWriter& wire) {
  v1::Calendar calendar;
  calendar.set_day(scene.time().day);
  calendar.set_second(scene.time().second);
  if (scene.calendar_speed() != 1) calendar.set_speed(scene.calendar_speed());
  wire.message(Frame::kCalendarFieldNumber, calendar);
}

void write_leaves(std::span<const Pending> leaves, WireWriter& wire) {
  wire.nested(Frame::kLeavesFieldNumber, [&] {
    wire.column(v1::Leaves::kHandlesFieldNumber, leaves, kHandleOf);
    wire.column(v1::Leaves::kReasonsFieldNumber, leaves,
                [](const Pending& left) { return left.reason; });
  });
}

void write_npc_enter(const Replicas& replicas, ReplicaIndex index, const Pending& enter,
                     WireWriter& wire) {
  using v1::NpcEnter;
  const Replica& npc = replicas.at(index);
  wire.nested(Frame::kNpcsFieldNumber, [&] {
    wire.number(NpcEnter::kHandleFieldNumber, enter.handle);
    wire.number(NpcEnter::kNpcIdFieldNumber, replicas.id_at(index));
    wire.number(NpcEnter::kRoleFieldNumber, npc.role);
    wire.fixed32(NpcEnter::kAppearanceSeedFieldNumber, npc.appearance_seed);
    wire.text(NpcEnter::kNameFieldNumber, replicas.name_at(index));
    wire.number(NpcEnter::kReasonFieldNumber, enter.reason);
    wire.number(NpcEnter::kLengthMmFieldNumber, npc.length_mm);
  });
}

void write_avatar_enter(proto::AvatarId avatar, proto::Handle handle, WireWriter& wire) {
  wire.nested(Frame::kAvatarsFieldNumber, [&] {
    wire.number(v1::AvatarEnter::kHandleFieldNumber, handle);
    wire.number(v1::AvatarEnter::kAvatarIdFieldNumber, avatar);
  });
}

void write_place_event_enter(const Scene& scene, proto::PlaceId place, proto::Handle handle,
                             WireWriter& wire) {
  const OpenEvent& open = scene.open_event(place);
  v1::PlaceEventEnter enter;
  enter.set_handle(handle);
  write_place(scene.world(), place, *enter.mutable_place());
  if (open.event.performer != proto::kNoNpc) enter.set_performer_npc_id(open.event.performer);
  enter.set_performer_avatar_id(open.event.performing_avatar);
  enter.set_activity(open.event.activity);
  enter.set_opened_tick(open.opened_tick);
  wire.message(Frame::kPlaceEventsFieldNumber, enter);
}

void write_property(const FramePlan::Property& property, WireWriter& wire) {
  v1::PropertyUpdate message;
  if (property.handle != kNone) message.set_handle(property.handle);
  message.set_property(property.entry->property);
  const proto::PropertyValue* value = &property.entry->value;
  if (const auto* flag = std::get_if<bool>(value)) message.set_flag(*flag);
  if (const auto* integer = std::get_if<std::int64_t>(value)) message.set_integer(*integer);
  if (const auto* number = std::get_if<double>(value)) message.set_number(*number);
  if (const auto* text = std::get_if<std::string>(value)) message.set_text(*text);
  wire.message(Frame::kPropertiesFieldNumber, message);
}

void write_event(const ViewNews::Event& one, WireWriter& wire) {
  const proto::NpcEvent& event = one.logged->event;
  wire.nested(Frame::kNpcEventsFieldNumber, [&] {
    wire.number(v1::NpcEvent::kKindFieldNumber, static_cast<int>(event.kind) + 1);
    wire.number(v1::NpcEvent::kHandleFieldNumber, one.handle);
    wire.number(v1::NpcEvent::kAvatarIdFieldNumber, event.avatar);
    wire.text(v1::NpcEvent::kTextFieldNumber, event.text);
  });
}

}  // namespace

void FrameWriter::append(const Scene& scene, const View& view, const FramePlan& plan, Header header,
                         Counters& counters, std::string& out) {
  sort_items(scene, plan);
  wire_.clear();
  wire_.with_length([&] {
    wire_.nested(v1::ServerMessage::kFrameFieldNumber,
                 [&] { write_frame(scene, view, plan, header); });
  });
  out += wire_.bytes();
  ++counters.frames;
  counters.anchors_sent += motions_.size();
}

void FrameWriter::sort_items(const Scene& scene, const FramePlan& plan) {
  enters_.clear();
  doings_.clear();
  feelings_.clear();
  proto::Motion* motion = motions_.restart(plan.items().size());
  for (const Pending& item : plan.items()) {
    const DirtyFlags flags = item.flags;
    // A whole Motion would be built on the stack and read back at once, which stalls the processor.
    motion->handle = item.handle;
    motion->anchor = scene.visibility().anchor(item.tracked);
    motion->teleported = (flags & (kEntered | kTeleported)) == kTeleported;
    motion += (flags & kMoved) != 0 ? 1 : 0;
    if ((flags & (kEntered | kChangedDoing | kChangedFeeling)) == 0) continue;
    if ((flags & kEntered) != 0) enters_.push_back(item);
    const TrackedObject object = scene.visibility().object(item.tracked);
    if (object.kind != TrackedObject::Kind::kNpc) continue;
    const NpcRow row{item.handle, flags, &scene.replicas().at(object.id)};
    aoi::prefetch(row.npc);
    if ((flags & kChangedDoing) != 0) doings_.push_back(row);
    if ((flags & (kEntered | kChangedFeeling)) != 0) feelings_.push_back(row);
  }
  motions_.end_at(motion);
}

void FrameWriter::write_frame(const Scene& scene, const View& view, const FramePlan& plan,
                              Header header) {
  wire_.number(Frame::kTickFieldNumber, scene.tick());
  wire_.number(Frame::kServerTimeMsFieldNumber, header.server_time_ms);
  if (header.with_calendar) write_calendar(scene, wire_);
  if (!plan.leaves().empty()) write_leaves(plan.leaves(), wire_);
  write_enters(scene);
  if (!motions_.empty()) {
    wire_.nested(Frame::kMotionsFieldNumber,
                 [&] { proto::encode_motions(motions_, scene.tick(), view.centre, wire_); });
  }
  write_doings(scene.tick());
  for (const ViewNews::Event& one : plan.events()) write_event(one, wire_);
  wire_.number(Frame::kWaitingFieldNumber, view.waiting_count());
  write_feelings();
  for (const FramePlan::Property& one : plan.properties()) write_property(one, wire_);
}

void FrameWriter::write_enters(const Scene& scene) {
  using Kind = TrackedObject::Kind;
  const auto for_each_enter = [&](Kind kind, auto write) {
    for (const Pending& enter : enters_) {
      const TrackedObject object = scene.visibility().object(enter.tracked);
      if (object.kind == kind) write(object.id, enter);
    }
  };
  for_each_enter(Kind::kNpc, [&](ReplicaIndex index, const Pending& enter) {
    write_npc_enter(scene.replicas(), index, enter, wire_);
  });
  for_each_enter(Kind::kAvatar, [&](proto::AvatarId avatar, const Pending& enter) {
    write_avatar_enter(avatar, enter.handle, wire_);
  });
  for_each_enter(Kind::kPlaceEvent, [&](proto::PlaceId place, const Pending& enter) {
    write_place_event_enter(scene, place, enter.handle, wire_);
  });
}

void FrameWriter::write_doings(proto::Tick tick) {
  if (doings_.empty()) return;
  wire_.nested(Frame::kDoingsFieldNumber, [&] {
    wire_.column(v1::Doings::kHandlesFieldNumber, doings_, kHandleOf);
    wire_.column(v1::Doings::kActivitiesFieldNumber, doings_,
                 [](const NpcRow& row) { return row.npc->activity; });
    wire_.column(v1::Doings::kAnimationsFieldNumber, doings_,
                 [](const NpcRow& row) { return row.npc->animation; });
    wire_.column(v1::Doings::kActivityAgesFieldNumber, doings_,
                 [tick](const NpcRow& row) { return tick - row.npc->activity_start; });
  });
}

void FrameWriter::write_feelings() {
  // An NPC that enters with no row shows no feeling.
  std::erase_if(feelings_, [](const NpcRow& row) {
    return (row.flags & kEntered) != 0 && row.npc->feeling == proto::Feeling();
  });
  if (feelings_.empty()) return;
  wire_.nested(Frame::kFeelingsFieldNumber, [&] {
    wire_.column(v1::Feelings::kHandlesFieldNumber, feelings_, kHandleOf);
    wire_.column(v1::Feelings::kEmotionsFieldNumber, feelings_,
                 [](const NpcRow& row) { return row.npc->feeling.emotion; });
    wire_.column(v1::Feelings::kIntensitiesFieldNumber, feelings_,
                 [](const NpcRow& row) { return row.npc->feeling.intensity; });
    wire_.column(v1::Feelings::kExpressionsFieldNumber, feelings_,
                 [](const NpcRow& row) { return row.npc->feeling.expression; });
  });
}

}  // namespace townsfolk::stream
