#include "tools/sdk/c/poll_result.h"

#include <algorithm>
#include <glm/common.hpp>

namespace townsfolk::client {
namespace {

constexpr std::uint64_t kWorldKey = UINT64_MAX;

}  // namespace

void PollResult::clear() {
  world_.reset();
  bodies_.clear();
  properties_.clear();
  events_.clear();
  events_read_ = 0;
  event_bodies_.clear();
  event_shows_.clear();
  event_place_uses_.clear();
  texts_.clear();
}

void PollResult::poll(Connection& connection, std::int64_t now_us) {
  clear();
  connection_ = &connection;
  if (const std::optional<proto::Closing> closing = connection.poll(now_us)) add_closing(*closing);
  Client& client = connection.client();
  if (!client.welcome()) return;
  const double tick = client.render_tick(now_us);
  world_ = describe_world(tick);
  add_properties(kWorldKey, client.replica().world_properties());
  client.replica().for_each_body([&](const Body& body) {
    add_properties(bodies_.emplace_back(describe(body, tick)).key, body.properties);
  });
}

void PollResult::add_properties(std::uint64_t key, const Properties& properties) {
  for (const auto& [name, value] : properties) {
    TownsfolkProperty property{
        .name = name.c_str(), .type = static_cast<std::uint32_t>(value.index()), .text = ""};
    if (const auto* flag = std::get_if<bool>(&value)) property.integer = *flag ? 1 : 0;
    if (const auto* integer = std::get_if<std::int64_t>(&value)) property.integer = *integer;
    if (const auto* number = std::get_if<double>(&value)) property.number = *number;
    if (const auto* text = std::get_if<std::string>(&value)) property.text = text->c_str();
    properties_[key].push_back(property);
  }
}

std::span<const TownsfolkProperty> PollResult::properties_of(const TownsfolkBody* body) const {
  const auto found = properties_.find(body == nullptr ? kWorldKey : body->key);
  if (found == properties_.end()) return {};
  return found->second;
}

const TownsfolkEvent* PollResult::next_event() {
  return events_read_ < events_.size() ? &events_[events_read_++] : nullptr;
}

TownsfolkVector PollResult::vector_of(glm::vec3 vector) const {
  const glm::vec3 theirs = to_engine(engine_, vector);
  return {theirs.x, theirs.y, theirs.z};
}

TownsfolkWorld PollResult::describe_world(double tick) {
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

TownsfolkBody PollResult::describe(const Body& body, double tick) const {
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

TownsfolkEvent& PollResult::add_event(TownsfolkEventKind kind, const Body* body) {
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

TownsfolkEvent& PollResult::add_show(TownsfolkEventKind kind, const OpenEvent& event) {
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

void PollResult::add_closing(const proto::Closing& closing) {
  TownsfolkEvent& event = add_event(TOWNSFOLK_EVENT_DISCONNECTED);
  event.reason = static_cast<std::uint32_t>(closing.reason);
  event.text = keep(closing.detail);
}

void PollResult::on_welcome(const Welcome& /*welcome*/) { add_event(TOWNSFOLK_EVENT_WELCOME); }

void PollResult::on_enter(const Body& body) {
  add_event(TOWNSFOLK_EVENT_ENTER, &body).reason = static_cast<std::uint32_t>(body.enter_reason);
}

void PollResult::on_leave(const Body& body, proto::LeaveReason reason) {
  add_event(TOWNSFOLK_EVENT_LEAVE, &body).reason = static_cast<std::uint32_t>(reason);
}

void PollResult::on_doing(const Body& npc) { add_event(TOWNSFOLK_EVENT_DOING, &npc); }

void PollResult::on_feeling(const Body& npc) { add_event(TOWNSFOLK_EVENT_FEELING, &npc); }

void PollResult::on_property(const Body* body, const std::string& name,
                             const proto::PropertyValue& /*value*/) {
  add_event(TOWNSFOLK_EVENT_PROPERTY, body).text = keep(name);
}

void PollResult::on_npc_event(const proto::NpcEvent& event) {
  const auto kind =
      static_cast<TownsfolkEventKind>(TOWNSFOLK_EVENT_GREETING + static_cast<int>(event.kind));
  TownsfolkEvent& added = add_event(kind, connection_->client().replica().find_npc(event.npc));
  added.avatar_id = event.avatar;
  added.text = keep(event.text);
}

void PollResult::on_event_enter(const OpenEvent& event) {
  add_show(TOWNSFOLK_EVENT_SHOW_ENTER, event);
}

void PollResult::on_event_leave(const OpenEvent& event, proto::LeaveReason reason) {
  add_show(TOWNSFOLK_EVENT_SHOW_LEAVE, event).reason = static_cast<std::uint32_t>(reason);
}

void PollResult::on_answer(const Answer& answer) {
  TownsfolkEvent& event = add_event(TOWNSFOLK_EVENT_ANSWER);
  event.request = answer.request;
  event.reason = static_cast<std::uint32_t>(answer.refusal);
  event.text = keep(answer.detail);
  if (!answer.place_use) return;
  const PlaceUse& use = *answer.place_use;
  event_place_uses_.push_back({.position = vector_of(use.position),
                               .yaw = yaw_of(engine_, use.heading_rad),
                               .seat = use.seat.value_or(TOWNSFOLK_NO_SEAT),
                               .ahead = use.ahead,
                               .has_turn = use.has_turn});
  event.place_use = &event_place_uses_.back();
}

}  // namespace townsfolk::client
