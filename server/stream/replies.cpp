#include "server/stream/replies.h"

#include "proto/commands.h"
#include "proto/framing.h"
#include "server/stream/limits.h"
#include "server/stream/text.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::stream {
namespace {

static_assert(proto::kCloseReasonNames.size() == v1::CloseReason_ARRAYSIZE);
static_assert(wire_role(proto::Role::kDirector) == v1::CLIENT_ROLE_DIRECTOR);
static_assert(static_cast<int>(Refusal::Reason::kForgotten) == v1::RefusalReason_MAX);
static_assert(static_cast<int>(proto::Outcome::Refusal::kNotNow) + 1 == v1::REFUSAL_REASON_NOT_NOW);
static_assert(static_cast<int>(proto::PropertyType::kText) == v1::PropertyType_MAX);
static_assert(static_cast<int>(proto::PropertyScope::kWorld) == v1::PropertyScope_MAX);

constexpr std::size_t kTagsPerPlaceMax = 16;

template <typename Visit>
void for_each_tag(const proto::WorldInfo& world, const proto::PlaceInfo& place, Visit visit) {
  if (place.tags >= world.place_tags.size()) return;
  const std::vector<std::string>& tags = world.place_tags[place.tags];
  for (std::size_t index = 0; index < std::min(tags.size(), kTagsPerPlaceMax); ++index) {
    visit(clip(tags[index]));
  }
}

std::string frame_done_or_refusal(std::uint32_t request_id, const Verdict& verdict,
                                  const v1::Done* done) {
  v1::ServerMessage message;
  v1::Answer& answer = *message.mutable_answer();
  answer.set_request_id(request_id);
  if (verdict) {
    answer.mutable_refusal()->set_reason(static_cast<v1::RefusalReason>(verdict->reason));
    answer.mutable_refusal()->set_detail(std::string(clip(verdict->detail)));
  } else {
    *answer.mutable_done() = done != nullptr ? *done : v1::Done();
  }
  std::string framed;
  proto::append_framed(message, framed);
  return framed;
}

}  // namespace

std::string frame_answer(std::uint32_t request_id, const Verdict& verdict) {
  return frame_done_or_refusal(request_id, verdict, nullptr);
}

std::string frame_answer(std::uint32_t request_id, const proto::Outcome& outcome) {
  Verdict verdict;
  if (outcome.refusal != proto::Outcome::Refusal::kNone) {
    verdict = {reason_of(outcome.refusal), outcome.detail};
  }
  return frame_done_or_refusal(request_id, verdict, outcome.done.get());
}

std::string frame_answer(std::uint32_t request_id, v1::Answer answer) {
  v1::ServerMessage message;
  answer.set_request_id(request_id);
  *message.mutable_answer() = std::move(answer);
  std::string framed;
  proto::append_framed(message, framed);
  return framed;
}

void write_point(glm::vec3 point, v1::Point& message) {
  message.set_x(point.x);
  message.set_y(point.y);
  message.set_z(point.z);
}

void write_place(const proto::WorldInfo& world, proto::PlaceId id, v1::Place& message) {
  const proto::PlaceInfo& place = world.places[id];
  message.set_place_id(id);
  message.set_name(std::string(clip(place.name)));
  for_each_tag(world, place, [&](std::string_view tag) { message.add_tags(std::string(tag)); });
  write_point(place.position, *message.mutable_position());
  message.set_radius_m(place.radius_m);
  message.set_indoors(place.indoors);
  message.set_slots(place.slots);
  message.set_slot_ring_radius_m(place.slot_ring_radius_m);
}

std::size_t place_bytes_max(const proto::WorldInfo& world, proto::PlaceId id) {
  constexpr std::size_t kNumbersBytesMax = 50;
  constexpr std::size_t kTextOverheadBytes = 3;
  const proto::PlaceInfo& place = world.places[id];
  std::size_t bytes = kNumbersBytesMax + clip(place.name).size();
  for_each_tag(world, place,
               [&](std::string_view tag) { bytes += kTextOverheadBytes + tag.size(); });
  return bytes;
}

void append_welcome(const proto::WorldInfo& world, const WelcomeDetails& details,
                    std::string& out) {
  v1::ServerMessage message;
  v1::Welcome& welcome = *message.mutable_welcome();
  welcome.set_protocol_version(proto::kProtocolVersion);
  welcome.set_epoch(details.epoch);
  welcome.set_world_name(std::string(clip(world.name)));
  welcome.set_world_hash(world.hash);
  welcome.set_ticks_per_second(proto::kTicksPerSecond);
  welcome.set_ticks_per_frame(kTicksPerFrame);
  welcome.set_metres_per_unit(1);
  welcome.set_axes(v1::AXES_RIGHT_HANDED_Y_UP);
  write_point(world.low, *welcome.mutable_low());
  write_point(world.high, *welcome.mutable_high());
  welcome.set_day_length_s(world.day_length_s);
  welcome.set_sunrise_s(world.sunrise_s);
  welcome.set_sunset_s(world.sunset_s);
  for (const std::string& name : world.roles) welcome.add_roles(name);
  for (const std::string& name : world.activities) welcome.add_activities(name);
  for (const std::string& name : world.animations) welcome.add_animations(name);
  welcome.set_place_count(static_cast<std::uint32_t>(world.places.size()));
  welcome.set_avatar_id(details.avatar);
  welcome.set_bytes_per_second(details.bytes_per_second);
  welcome.set_view_range_max_m(details.view_range_max_m);
  welcome.set_view_margin_m(proto::kViewMarginM);
  for (const std::string& name : world.emotions) welcome.add_emotions(name);
  for (const std::string& name : world.expressions) welcome.add_expressions(name);
  for (const proto::PropertyInfo& property : world.properties) {
    v1::PropertyInfo& info = *welcome.add_properties();
    info.set_name(property.name);
    info.set_type(static_cast<v1::PropertyType>(property.type));
    info.set_scope(static_cast<v1::PropertyScope>(property.scope));
  }
  if (details.role) welcome.set_role(static_cast<v1::ClientRole>(wire_role(*details.role)));
  if (details.speed_max_m_s) welcome.set_speed_max_m_s(*details.speed_max_m_s);
  if (details.expires_in_s) welcome.set_expires_in_s(*details.expires_in_s);
  welcome.set_resumed(details.resumed);
  proto::append_framed(message, out);
}

void append_pong(std::int64_t client_time_us, std::int64_t server_time_us, std::string& out) {
  v1::ServerMessage message;
  message.mutable_pong()->set_client_time_us(client_time_us);
  message.mutable_pong()->set_server_time_us(server_time_us);
  proto::append_framed(message, out);
}

void append_places(const proto::WorldInfo& world, proto::PlaceId first, std::uint32_t count,
                   std::string& out) {
  constexpr std::size_t kEnvelopeBytes = 8;
  v1::ServerMessage message;
  v1::Places& page = *message.mutable_places();
  const std::size_t end =
      std::min(world.places.size(), std::size_t{first} + std::clamp(count, 1U, kPlacesPerPageMax));
  std::size_t bytes = kEnvelopeBytes;
  for (proto::PlaceId id = first; id < end; ++id) {
    bytes += place_bytes_max(world, id);
    if (bytes > proto::kServerMessageBytesMax) break;
    write_place(world, id, *page.add_places());
  }
  proto::append_framed(message, out);
}

void append_close(const proto::Closing& closing, std::string& out) {
  v1::ServerMessage message;
  message.mutable_close()->set_reason(static_cast<v1::CloseReason>(closing.reason));
  message.mutable_close()->set_detail(closing.detail);
  proto::append_framed(message, out);
}

}  // namespace townsfolk::stream
