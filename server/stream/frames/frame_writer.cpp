#include "server/stream/frames/frame_writer.h"

#include "proto/framing.h"
#include "server/stream/replies.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::stream {
namespace {

static_assert(static_cast<int>(proto::LeaveReason::kEmigrated) == v1::LeaveReason_MAX);
static_assert(static_cast<int>(proto::EnterReason::kBorn) == v1::EnterReason_MAX);

void write_enter(const Scene& scene, const FramePlan::Item& item, v1::Frame& frame) {
  const TrackedObject object = scene.visibility().object(item.tracked);
  switch (object.kind) {
    case TrackedObject::Kind::kNpc: {
      const Replica& npc = scene.replicas().at(object.id);
      v1::NpcEnter& enter = *frame.add_npcs();
      enter.set_handle(item.handle);
      enter.set_npc_id(scene.replicas().id_at(object.id));
      enter.set_role(npc.role);
      enter.set_appearance_seed(npc.appearance_seed);
      enter.set_reason(static_cast<v1::EnterReason>(enter_reason(item.flags)));
      enter.set_length_mm(npc.length_mm);
      const std::string_view name = scene.replicas().name_at(object.id);
      if (!name.empty()) enter.set_name(name.data(), name.size());
      break;
    }
    case TrackedObject::Kind::kAvatar: {
      v1::AvatarEnter& enter = *frame.add_avatars();
      enter.set_handle(item.handle);
      enter.set_avatar_id(object.id);
      break;
    }
    case TrackedObject::Kind::kPlaceEvent: {
      const OpenEvent& open = scene.open_event(object.id);
      v1::PlaceEventEnter& enter = *frame.add_place_events();
      enter.set_handle(item.handle);
      write_place(scene.world(), object.id, *enter.mutable_place());
      if (open.event.performer != proto::kNoNpc) enter.set_performer_npc_id(open.event.performer);
      enter.set_performer_avatar_id(open.event.performing_avatar);
      enter.set_activity(open.event.activity);
      enter.set_opened_tick(open.opened_tick);
      break;
    }
  }
}

void write_doing(const Scene& scene, const FramePlan::Item& item, v1::Frame& frame) {
  const Replica& npc = scene.replicas().at(scene.visibility().object(item.tracked).id);
  if ((item.flags & kChangedDoing) != 0) {
    v1::Doings& doings = *frame.mutable_doings();
    doings.add_handles(item.handle);
    doings.add_activities(npc.activity);
    doings.add_animations(npc.animation);
    doings.add_activity_ages(scene.tick() - npc.activity_start);
  }
  if ((item.flags & kEntered) != 0 ? npc.feeling != proto::Feeling()
                                   : (item.flags & kChangedFeeling) != 0) {
    v1::Feelings& feelings = *frame.mutable_feelings();
    feelings.add_handles(item.handle);
    feelings.add_emotions(npc.feeling.emotion);
    feelings.add_intensities(npc.feeling.intensity);
    feelings.add_expressions(npc.feeling.expression);
  }
}

void write_property(const FramePlan::Property& property, v1::PropertyUpdate& message) {
  if (property.handle != kNone) message.set_handle(property.handle);
  message.set_property(property.entry->property);
  const proto::PropertyValue* value = &property.entry->value;
  if (const auto* flag = std::get_if<bool>(value)) message.set_flag(*flag);
  if (const auto* integer = std::get_if<std::int64_t>(value)) message.set_integer(*integer);
  if (const auto* number = std::get_if<double>(value)) message.set_number(*number);
  if (const auto* text = std::get_if<std::string>(value)) message.set_text(*text);
}

void write_event(const View::Event& one, v1::NpcEvent& message) {
  static_assert(static_cast<int>(proto::NpcEvent::Kind::kCue) + 1 == v1::NPC_EVENT_KIND_CUE);
  message.set_kind(static_cast<v1::NpcEventKind>(static_cast<int>(one.event->kind) + 1));
  message.set_handle(one.handle);
  message.set_avatar_id(one.event->avatar);
  message.set_text(one.event->text);
}

}  // namespace

FrameWriter::FrameWriter() : message_(std::make_unique<v1::ServerMessage>()) {}
FrameWriter::~FrameWriter() = default;

void FrameWriter::append(const Scene& scene, const View& view, const FramePlan& plan, Header header,
                         Counters& counters, std::string& out) {
  v1::Frame& frame = *message_->mutable_frame();
  frame.Clear();
  frame.set_tick(scene.tick());
  frame.set_server_time_ms(header.server_time_ms);
  frame.set_waiting(static_cast<std::uint32_t>(view.pending.size()));
  if (header.with_calendar) {
    frame.mutable_calendar()->set_day(scene.time().day);
    frame.mutable_calendar()->set_second(scene.time().second);
    if (scene.calendar_speed() != 1) frame.mutable_calendar()->set_speed(scene.calendar_speed());
  }
  for (const FramePlan::Item& left : plan.leaves()) {
    frame.mutable_leaves()->add_handles(left.handle);
    frame.mutable_leaves()->add_reasons(static_cast<v1::LeaveReason>(leave_reason(left.flags)));
  }
  motions_.clear();
  for (const FramePlan::Item& item : plan.items()) {
    const bool entered = (item.flags & kEntered) != 0;
    if (entered) write_enter(scene, item, frame);
    if ((item.flags & (kChangedDoing | kChangedFeeling)) != 0) write_doing(scene, item, frame);
    if ((item.flags & kMoved) != 0) {
      motions_.push_back({item.handle, scene.visibility().anchor(item.tracked),
                          !entered && (item.flags & kTeleported) != 0});
    }
  }
  if (!motions_.empty()) {
    proto::encode_motions(motions_, scene.tick(), view.centre, *frame.mutable_motions());
  }
  for (const FramePlan::Property& one : plan.properties()) {
    write_property(one, *frame.add_properties());
  }
  for (const View::Event& one : plan.events()) write_event(one, *frame.add_npc_events());
  proto::append_framed(*message_, out);
  ++counters.frames;
  counters.anchors_sent += motions_.size();
}

}  // namespace townsfolk::stream
