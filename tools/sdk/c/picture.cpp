#include "tools/sdk/c/picture.h"

#include <algorithm>
#include <glm/common.hpp>

namespace townsfolk::client {

void Picture::clear() {
  world_.reset();
  bodies_.clear();
  events_.clear();
  events_read_ = 0;
  event_bodies_.clear();
  event_shows_.clear();
  texts_.clear();
}

void Picture::renew(Connection& connection, std::int64_t now_us) {
  clear();
  connection_ = &connection;
  if (const std::optional<proto::Closing> closing = connection.poll(now_us)) add_closing(*closing);
  Client& client = connection.client();
  if (!client.welcome()) return;
  const double tick = client.render_tick(now_us);
  world_ = describe_world(tick);
  client.replica().for_each_body(
      [&](const Body& body) { bodies_.push_back(describe(body, tick)); });
}

const TownsfolkEvent* Picture::next_event() {
  return events_read_ < events_.size() ? &events_[events_read_++] : nullptr;
}

TownsfolkVector Picture::vector_of(glm::vec3 vector) const {
  const glm::vec3 theirs = to_engine(engine_, vector);
  return {theirs.x, theirs.y, theirs.z};
}

TownsfolkWorld Picture::describe_world(double tick) {
  const Client& client = connection_->client();
  const Welcome& welcome = *client.welcome();
  const glm::vec3 first = to_engine(engine_, welcome.low);
  const glm::vec3 second = to_engine(engine_, welcome.high);
  const glm::vec3 low = glm::min(first, second);
  const glm::vec3 high = glm::max(first, second);
  const proto::GameTime time = client.game_time(tick);
  return {.name = welcome.world_name.c_str(),
          .low = {low.x, low.y, low.z},
          .high = {high.x, high.y, high.z},
          .avatar_id = welcome.avatar,
          .view_range_max_m = welcome.view_range_max_m,
          .day = time.day,
          .second = time.second,
          .token_lifetime_s = static_cast<double>(welcome.expires_in_s.value_or(0))};
}

TownsfolkBody Picture::describe(const Body& body, double tick) const {
  const Welcome& welcome = *connection_->client().welcome();
  const bool is_avatar = body.kind == Body::Kind::kAvatar;
  const auto name_in = [is_avatar](const std::vector<std::string>& table, std::size_t index) {
    return is_avatar ? "" : table[index].c_str();
  };
  const proto::Doing& doing = body.doing;
  const double age_ticks = is_avatar ? 0 : tick - static_cast<double>(doing.activity_start);
  return {
      .key = std::uint64_t{is_avatar} << 32 | body.id,
      .id = body.id,
      .is_avatar = is_avatar,
      .position = vector_of(body.track.position(tick)),
      .yaw = yaw_of(engine_, body.track.heading_rad(tick)),
      .name = body.name.c_str(),
      .role = name_in(welcome.roles, body.role),
      .activity = name_in(welcome.activities, doing.activity),
      .animation = name_in(welcome.animations, doing.animation),
      .emotion = name_in(welcome.emotions, doing.feeling.emotion),
      .expression = name_in(welcome.expressions, doing.feeling.expression),
      .intensity = static_cast<float>(doing.feeling.intensity) / 255,
      .length_m = body.length_m,
      .appearance_seed = body.appearance_seed,
      .activity_age_s = static_cast<float>(std::max(age_ticks, 0.0) / welcome.ticks_per_second)};
}

TownsfolkEvent& Picture::add_event(TownsfolkEventKind kind, const Body* body) {
  TownsfolkEvent& event = events_.emplace_back();
  event.kind = kind;
  event.text = "";
  if (body == nullptr) return event;
  TownsfolkBody& copy =
      event_bodies_.emplace_back(describe(*body, connection_->client().drawn_tick()));
  for (const char** text :
       {&copy.name, &copy.role, &copy.activity, &copy.animation, &copy.emotion, &copy.expression}) {
    *text = keep(*text);
  }
  event.body = &copy;
  return event;
}

TownsfolkEvent& Picture::add_show(TownsfolkEventKind kind, const OpenEvent& event) {
  event_shows_.push_back(
      {.place_name = keep(event.place.name),
       .activity = keep(connection_->client().welcome()->activities[event.activity]),
       .place_id = event.place.id,
       .position = vector_of(event.place.position),
       .performer_npc_id = event.performer,
       .performer_avatar_id = event.performing_avatar});
  add_event(kind).show = &event_shows_.back();
  return events_.back();
}

void Picture::add_closing(const proto::Closing& closing) {
  TownsfolkEvent& event = add_event(TOWNSFOLK_EVENT_DISCONNECTED);
  event.reason = static_cast<std::uint32_t>(closing.reason);
  event.text = keep(closing.detail);
}

void Picture::on_welcome(const Welcome& /*welcome*/) { add_event(TOWNSFOLK_EVENT_WELCOME); }

void Picture::on_enter(const Body& body) {
  add_event(TOWNSFOLK_EVENT_ENTER, &body).reason = static_cast<std::uint32_t>(body.enter_reason);
}

void Picture::on_leave(const Body& body, proto::LeaveReason reason) {
  add_event(TOWNSFOLK_EVENT_LEAVE, &body).reason = static_cast<std::uint32_t>(reason);
}

void Picture::on_doing(const Body& npc) { add_event(TOWNSFOLK_EVENT_DOING, &npc); }

void Picture::on_feeling(const Body& npc) { add_event(TOWNSFOLK_EVENT_FEELING, &npc); }

void Picture::on_npc_event(const proto::NpcEvent& event) {
  const auto kind =
      static_cast<TownsfolkEventKind>(TOWNSFOLK_EVENT_GREETING + static_cast<int>(event.kind));
  TownsfolkEvent& added = add_event(kind, connection_->client().replica().find_npc(event.npc));
  added.avatar_id = event.avatar;
  added.text = keep(event.text);
}

void Picture::on_event_enter(const OpenEvent& event) {
  add_show(TOWNSFOLK_EVENT_SHOW_ENTER, event);
}

void Picture::on_event_leave(const OpenEvent& event, proto::LeaveReason reason) {
  add_show(TOWNSFOLK_EVENT_SHOW_LEAVE, event).reason = static_cast<std::uint32_t>(reason);
}

void Picture::on_answer(const Answer& answer) {
  TownsfolkEvent& event = add_event(TOWNSFOLK_EVENT_ANSWER);
  event.request = answer.request;
  event.reason = static_cast<std::uint32_t>(answer.refusal);
  event.text = keep(answer.detail);
}

}  // namespace townsfolk::client
