#include "server/stream/session/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "server/stream/permissions.h"
#include "server/stream/replies.h"
#include "townsfolk/v1/client.pb.h"

namespace townsfolk::stream {

using proto::CloseReason;
using proto::Closing;

Session::Session(ClientId id, Link& link, bool local, SharedState& shared)
    : id_(id),
      link_(link),
      shared_(shared),
      heard_at_(shared.tick()),
      client_{.local = local},
      messages_(kGuestLimits.messages_per_second, kGuestLimits.message_burst, shared.tick()) {}

Session::MaybeClosing Session::receive(std::string_view bytes, std::int64_t now_us,
                                       bool limit_rate) {
  client_.now_us = now_us;
  v1::ClientMessage message;
  deframer_.feed(bytes);
  while (const auto next = deframer_.next()) {
    if (MaybeClosing closing = limit_rate ? count_message(next->wire_bytes) : std::nullopt) {
      return closing;
    }
    if (!message.ParseFromArray(next->payload.data(), static_cast<int>(next->payload.size()))) {
      return Closing{CloseReason::kMalformed,
                     "that is not a townsfolk.v1.ClientMessage after its length as a varint"};
    }
    if (!message.has_sample_request()) shared_.counters.bytes_received += next->wire_bytes;
    heard_at_ = shared_.tick();
    if (MaybeClosing closing = handle(message, next->payload)) return closing;
  }
  if (deframer_.oversized()) {
    return Closing{CloseReason::kOversized,
                   fmt::format("a message may have at most {} bytes, after its length as a varint",
                               limits_of(client_.grant().role).message_bytes_max)};
  }
  forward_move();
  return flush();
}

Session::MaybeClosing Session::count_message(std::size_t wire_bytes) {
  if (messages_.left(shared_.tick()) <= 0) {
    return Closing{
        CloseReason::kTooManyMessages,
        fmt::format("send at most {} messages a second, counting one more for each {} "
                    "bytes",
                    limits_of(client_.grant().role).messages_per_second, kBytesPerMessageCounted)};
  }
  messages_.spend(1 + static_cast<std::int64_t>(wire_bytes / kBytesPerMessageCounted),
                  shared_.tick());
  if (client_.is_director() || link_.allows_message()) return std::nullopt;
  return Closing{CloseReason::kTooManyMessages,
                 "the clients at this address send too many messages between them: send fewer"};
}

Session::MaybeClosing Session::handle(const v1::ClientMessage& message, std::string_view payload) {
  if (message.has_hello() == welcomed()) {
    return Closing{CloseReason::kMalformed, "send Hello first, and only once"};
  }
  switch (message.kind_case()) {
    case v1::ClientMessage::kHello:
      return handle_hello(message.hello());
    case v1::ClientMessage::kMove:
      return handle_move(message.move());
    case v1::ClientMessage::kAck:
      return handle_ack(message.ack().tick());
    case v1::ClientMessage::kPing:
      append_pong(message.ping().client_time_us(), client_.now_us, shared_.out);
      break;
    case v1::ClientMessage::kPlacesRequest:
      places_wanted_ = {message.places_request().first(), message.places_request().count()};
      break;
    case v1::ClientMessage::kSampleRequest:
      if (!client_.is_director()) {
        return Closing{CloseReason::kNotAllowed, "only a director may ask for the true state: " +
                                                     how_to_become(proto::Role::kDirector)};
      }
      wants_sample_ = true;
      break;
    case v1::ClientMessage::kRequest:
      // An order is checked against the position that the client has just reported.
      forward_move();
      return requests_.receive(message.request(), payload);
    case v1::ClientMessage::KIND_NOT_SET:
      break;
  }
  return std::nullopt;
}

Session::MaybeClosing Session::handle_hello(const v1::Hello& hello) {
  auto admitted = admit(shared_.options, hello, client_.local, client_.now_us);
  if (auto* closing = std::get_if<Closing>(&admitted)) return std::move(*closing);
  client_.admission = std::get<Admission>(std::move(admitted));
  const proto::Grant& grant = client_.grant();
  close_replaced_connections(hello.resume_key());
  const RoleLimits& limits = limits_of(grant.role);
  messages_ = TickBucket(limits.messages_per_second, limits.message_burst, shared_.tick());
  deframer_.set_limit(limits.message_bytes_max);
  client_.stays_on_reload = hello.stay_on_reload();
  if (grant.role == proto::Role::kPlayer) {
    client_.moves.limit_speed(shared_.options.player_speed_max_m_s,
                              shared_.avatars.last_position_of(grant.avatar));
  }

  client_.caller = shared_.callers.connect(id_, hello.resume_key(), grant);
  shared_.avatars.director_came(client_.caller->id);
  client_.avatar = grant.avatar != proto::kNoAvatar
                       ? grant.avatar
                       : shared_.avatars.next_guest_id(shared_.options.first_guest_id,
                                                       shared_.options.guest_id_count);
  shared_.avatars.hold(client_.avatar, {id_, client_.admission.spectator});
  client_.feed.set_budget(hello.bytes_per_second(), shared_.tick());
  welcome();
  return std::nullopt;
}

// The older connection usually belongs to this same client, whose link failed without a close.
void Session::close_replaced_connections(std::uint64_t resume_key) {
  const proto::Grant& grant = client_.grant();
  if (const auto older = shared_.callers.holder_of(resume_key, grant)) {
    shared_.close_client(*older,
                         {CloseReason::kReplaced, "a newer connection has this one's resume key"});
  }
  if (const auto older = shared_.avatars.holder_of(grant.avatar)) {
    shared_.close_client(*older, {CloseReason::kReplaced,
                                  fmt::format("a newer connection has avatar {}", grant.avatar)});
  }
}

void Session::welcome() {
  const proto::Grant& grant = client_.grant();
  client_.feed.open(*shared_.scene, client_.avatar, grant.view_range_max_m);
  WelcomeDetails details{shared_.options.epoch, client_.avatar, client_.feed.bytes_per_second(),
                         grant.view_range_max_m, grant.role};
  if (grant.role == proto::Role::kPlayer) {
    details.speed_max_m_s = shared_.options.player_speed_max_m_s;
  }
  if (const auto expiry_us = client_.admission.expires_at_us) {
    details.expires_in_s = (*expiry_us - client_.now_us) / 1'000'000;
  }
  details.resumed = client_.caller->connection_count > 1;
  append_welcome(shared_.scene->world(), details, shared_.out);
}

Session::MaybeClosing Session::restart() {
  if (!welcomed()) return std::nullopt;
  client_.feed.abandon();
  if (client_.relayed) client_.relayed->restart();
  welcome();
  return flush();
}

Session::MaybeClosing Session::send_answers() {
  requests_.write_answers();
  return flush();
}

Session::MaybeClosing Session::handle_move(const v1::Move& move) {
  proto::PlaceAvatar report{client_.avatar,
                            {move.x(), move.y(), move.z()},
                            {move.velocity_x(), move.velocity_y(), move.velocity_z()},
                            {std::cos(move.heading_rad()), std::sin(move.heading_rad())},
                            move.view_range_m(),
                            client_.admission.spectator};
  if (std::optional<std::string> fault = check_move(report, shared_.scene->bounds())) {
    return Closing{CloseReason::kBadValue, std::move(*fault)};
  }
  report.view_range_m = std::min(report.view_range_m, client_.grant().view_range_max_m);
  client_.moves.report(report);
  return std::nullopt;
}

Session::MaybeClosing Session::handle_ack(proto::Tick tick) {
  if (!last_sent_tick_ || tick > *last_sent_tick_) {
    return Closing{CloseReason::kBadValue,
                   fmt::format("no frame of tick {} was sent: acknowledge a Frame's tick", tick)};
  }
  window_.acknowledge(tick);
  if (client_.relayed) client_.relayed->window().acknowledge(tick);
  return std::nullopt;
}

void Session::forward_move() {
  if (client_.avatar <= proto::kAvatarIdChosenMax && shared_.avatars.is_directed(client_.avatar)) {
    client_.moves.forget();
  } else if (const auto command = client_.moves.release(shared_.tick())) {
    shared_.options.give_command(*command);
  }
}

Session::MaybeClosing Session::check_timeouts() {
  const proto::Tick tick = shared_.tick();
  const auto seconds = [](proto::Tick ticks) { return ticks / proto::kTicksPerSecond; };
  if (!welcomed() && tick - heard_at_ > kHelloTimeoutTicks) {
    return Closing{CloseReason::kSilent, fmt::format("send Hello within {} s of connecting",
                                                     seconds(kHelloTimeoutTicks))};
  }
  if (tick - heard_at_ > kSilenceTimeoutTicks) {
    return Closing{CloseReason::kSilent, fmt::format("nothing came for {} s: send a Ping when idle",
                                                     seconds(kSilenceTimeoutTicks))};
  }
  if (window_.longest_wait(tick) > kAckTimeoutTicks ||
      (client_.relayed && client_.relayed->window().longest_wait(tick) > kAckTimeoutTicks)) {
    return Closing{CloseReason::kTooSlow,
                   fmt::format("a frame had no Ack for {} s: read frames and acknowledge them",
                               seconds(kAckTimeoutTicks))};
  }
  if (client_.admission.expires_at_us && client_.now_us >= *client_.admission.expires_at_us) {
    return Closing{CloseReason::kTokenExpired,
                   "the token has run out: connect with a new one, and renew it in time"};
  }
  return std::nullopt;
}

Session::MaybeClosing Session::advance(std::int64_t tick_due_us) {
  client_.now_us = std::max(client_.now_us, tick_due_us);
  if (MaybeClosing closing = check_timeouts()) return closing;
  if (!welcomed()) return std::nullopt;
  requests_.serve_waiting();
  forward_move();
  if (client_.relayed) client_.relayed->begin_round(tick_due_us);
  return flush();
}

std::size_t Session::append_frame(FrameMaker& maker, std::int64_t tick_due_us,
                                  const Sampler* sampler) {
  Scene& scene = *shared_.scene;
  const proto::Tick tick = scene.tick();
  std::string& out = maker.out;
  if (places_wanted_ && client_.feed.budget().left(tick) > 0) {
    const std::size_t start = out.size();
    append_places(scene.world(), places_wanted_->first, places_wanted_->count, out);
    client_.feed.budget().spend(static_cast<std::int64_t>(out.size() - start), tick);
    places_wanted_.reset();
  }
  View& view = client_.feed.view(scene);
  if (!view.placed) return 0;
  if (window_.room_bytes() == 0) {
    maker.plan.skip(scene, view, maker.counters);
    return 0;
  }
  if (const std::size_t bytes = client_.feed.append_frame(scene, maker, tick_due_us, out);
      bytes > 0) {
    window_.sent(tick, bytes);
    last_sent_tick_ = tick;
  }
  if (!wants_sample_ || sampler == nullptr) return 0;
  if (!sampler->covers(view)) {
    sample_misses_ = std::min(sample_misses_ + 1, UINT8_MAX);
    return 0;
  }
  wants_sample_ = false;
  sample_misses_ = 0;
  const std::size_t start = out.size();
  sampler->append(view, out);
  return out.size() - start;
}

proto::Square Session::sample_square() const {
  return Sampler::square_to_ask_for(client_.feed.view(*shared_.scene), sample_misses_);
}

Session::MaybeClosing Session::send(std::string_view bytes, std::size_t sample_bytes,
                                    Counters& counters) {
  if (bytes.empty()) return std::nullopt;
  if (!link_.send(bytes)) {
    return Closing{CloseReason::kTooSlow, "too much is queued for this client: read what is sent"};
  }
  counters.bytes_sent += bytes.size() - sample_bytes;
  return std::nullopt;
}

Session::MaybeClosing Session::relay_some() {
  if (client_.relayed->append_some()) last_sent_tick_ = shared_.tick();
  return flush();
}

Session::MaybeClosing Session::flush() {
  MaybeClosing closing = send(shared_.out, 0, shared_.counters);
  shared_.out.clear();
  return closing;
}

void Session::close(const Closing& closing) {
  if (closing.reason != CloseReason::kDisconnected) {
    requests_.write_answers();
    append_close(closing, shared_.out);
  }
  flush();
  link_.close();
  if (!welcomed()) return;
  client_.feed.close(*shared_.scene);
  if (client_.relayed) client_.relayed->close();
  shared_.avatars.release(client_.avatar, client_.moves.last_position(), shared_.tick());
  if (client_.moves.has_joined() && !shared_.avatars.is_directed(client_.avatar)) {
    shared_.options.give_command(proto::RemoveAvatar{client_.avatar});
  }
  if (client_.is_director()) shared_.avatars.director_left(client_.caller->id, shared_.tick());
  shared_.callers.disconnect(*client_.caller, shared_.tick());
}

}  // namespace townsfolk::stream
