// How a Session reads messages, and sends frames.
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

Session::Session(ClientId id, Link& link, bool local, Shared& shared)
    : id_(id),
      link_(link),
      shared_(shared),
      local_(local),
      heard_at_(shared.tick()),
      messages_(kGuestLimits.messages_per_second, kGuestLimits.message_burst, shared.tick()),
      deeds_(kDeedsPerSecond * kDeedCost, kDeedBurst * kDeedCost, shared.tick()) {}

Session::Outcome Session::receive(std::string_view bytes, std::int64_t now_us, bool limit_rate) {
  now_us_ = now_us;
  v1::ClientMessage message;
  deframer_.feed(bytes);
  while (const auto next = deframer_.next()) {
    if (Outcome closing = limit_rate ? count_message(next->wire_bytes) : std::nullopt) {
      return closing;
    }
    if (!message.ParseFromArray(next->payload.data(), static_cast<int>(next->payload.size()))) {
      return Closing{CloseReason::kMalformed,
                     "that is not a townsfolk.v1.ClientMessage after its length as a varint"};
    }
    if (!message.has_sample_request()) shared_.counters.bytes_received += next->wire_bytes;
    heard_at_ = shared_.tick();
    if (Outcome closing = handle(message, next->payload)) return closing;
  }
  if (deframer_.oversized()) {
    return Closing{CloseReason::kOversized,
                   fmt::format("a message may have at most {} bytes, after its length as a varint",
                               limits_of(grant_.role).message_bytes_max)};
  }
  relay_avatar();
  return flush();
}

Session::Outcome Session::count_message(std::size_t wire_bytes) {
  if (messages_.left(shared_.tick()) <= 0) {
    return Closing{
        CloseReason::kTooManyMessages,
        fmt::format("send at most {} messages a second, counting one more for each {} "
                    "bytes",
                    limits_of(grant_.role).messages_per_second, kBytesPerMessageCounted)};
  }
  messages_.spend(1 + static_cast<std::int64_t>(wire_bytes / kBytesPerMessageCounted));
  if (is_director() || link_.allows_message()) return std::nullopt;
  return Closing{CloseReason::kTooManyMessages,
                 "the clients at this address send too many messages between them: send fewer"};
}

Session::Outcome Session::handle(const v1::ClientMessage& message, std::string_view payload) {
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
      append_pong(message.ping().client_time_us(), now_us_, shared_.out);
      break;
    case v1::ClientMessage::kPlacesRequest:
      places_wanted_ = {message.places_request().first(), message.places_request().count()};
      break;
    case v1::ClientMessage::kSampleRequest:
      if (!is_director()) {
        return Closing{CloseReason::kNotAllowed, "only a director may ask for the true state: " +
                                                     how_to_become(proto::Role::kDirector)};
      }
      wants_sample_ = true;
      break;
    case v1::ClientMessage::kRequest:
      return handle_request(message.request(), payload);
    case v1::ClientMessage::KIND_NOT_SET:
      break;
  }
  return std::nullopt;
}

Session::Outcome Session::handle_move(const v1::Move& move) {
  proto::PlaceAvatar report{avatar_,
                            {move.x(), move.y(), move.z()},
                            {move.velocity_x(), move.velocity_y(), move.velocity_z()},
                            {std::cos(move.heading_rad()), std::sin(move.heading_rad())},
                            move.view_range_m(),
                            spectator_};
  if (std::optional<std::string> fault = find_fault(report, shared_.scene->bounds())) {
    return Closing{CloseReason::kBadValue, std::move(*fault)};
  }
  report.view_range_m = std::min(report.view_range_m, grant_.view_range_max_m);
  relay_.report(report);
  return std::nullopt;
}

Session::Outcome Session::handle_ack(proto::Tick tick) {
  if (!last_sent_tick_ || tick > *last_sent_tick_) {
    return Closing{CloseReason::kBadValue,
                   fmt::format("no frame of tick {} was sent: acknowledge a Frame's tick", tick)};
  }
  window_.acknowledge(tick);
  if (relayed_) relayed_->window().acknowledge(tick);
  return std::nullopt;
}

void Session::relay_avatar() {
  if (avatar_ <= proto::kAvatarIdChosenMax && shared_.avatars.is_directed(avatar_)) {
    relay_.forget();
  } else if (const auto command = relay_.release(shared_.tick())) {
    shared_.options.give_command(*command);
  }
}

Session::Outcome Session::check_timeouts() {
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
      (relayed_ && relayed_->window().longest_wait(tick) > kAckTimeoutTicks)) {
    return Closing{CloseReason::kTooSlow,
                   fmt::format("a frame had no Ack for {} s: read frames and acknowledge them",
                               seconds(kAckTimeoutTicks))};
  }
  if (expires_at_us_ && now_us_ >= *expires_at_us_) {
    return Closing{CloseReason::kTokenExpired,
                   "the token has run out: connect with a new one, and renew it in time"};
  }
  return std::nullopt;
}

Session::Outcome Session::advance(std::int64_t tick_due_us, const Sampler* sampler) {
  now_us_ = std::max(now_us_, tick_due_us);
  if (Outcome closing = check_timeouts()) return closing;
  if (!welcomed()) return std::nullopt;
  serve_waiting_requests();
  relay_avatar();
  if (relayed_) relayed_->begin_round(tick_due_us);
  return send_own_view(tick_due_us, sampler);
}

Session::Outcome Session::send_own_view(std::int64_t tick_due_us, const Sampler* sampler) {
  const proto::Tick tick = shared_.tick();
  if (!feed_.take_turn(shared_)) return flush();
  if (places_wanted_ && feed_.budget().left(tick) > 0) {
    const std::size_t start = shared_.out.size();
    append_places(shared_.scene->world(), places_wanted_->first, places_wanted_->count,
                  shared_.out);
    feed_.budget().spend(static_cast<std::int64_t>(shared_.out.size() - start));
    places_wanted_.reset();
  }
  View& view = feed_.view(*shared_.scene);
  if (!view.placed) return flush();
  if (window_.room_bytes() == 0) {
    skip_frame(view, shared_.counters);
    return flush();
  }
  if (const std::size_t bytes = feed_.append_frame(shared_, tick_due_us, shared_.out); bytes > 0) {
    window_.sent(tick, bytes);
    last_sent_tick_ = tick;
  }
  const std::size_t counted_bytes = shared_.out.size();
  if (wants_sample_ && sampler != nullptr) {
    sampler->append(view, shared_.out);
    wants_sample_ = false;
  }
  return flush(shared_.out.size() - counted_bytes);
}

Session::Outcome Session::relay_some() {
  if (relayed_->append_some()) last_sent_tick_ = shared_.tick();
  return flush();
}

Session::Outcome Session::flush(std::size_t uncounted_bytes) {
  if (shared_.out.empty()) return std::nullopt;
  const bool taken = link_.send(shared_.out);
  if (taken) shared_.counters.bytes_sent += shared_.out.size() - uncounted_bytes;
  shared_.out.clear();
  if (taken) return std::nullopt;
  return Closing{CloseReason::kTooSlow, "too much is queued for this client: read what is sent"};
}

void Session::close(const Closing& closing) {
  if (closing.reason != CloseReason::kDisconnected) {
    take_answers();
    append_close(closing, shared_.out);
  }
  flush();
  link_.close();
  if (!welcomed()) return;
  feed_.close(*shared_.scene);
  if (relayed_) relayed_->close();
  shared_.avatars.let_go(avatar_, relay_.footprint(), shared_.tick());
  if (relay_.has_joined() && !shared_.avatars.is_directed(avatar_)) {
    shared_.options.give_command(proto::RemoveAvatar{avatar_});
  }
  if (is_director()) shared_.avatars.director_left(caller_->id, shared_.tick());
  shared_.callers.leave(*caller_, shared_.tick());
}

}  // namespace townsfolk::stream
