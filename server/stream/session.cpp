#include "server/stream/session.h"

#include <fmt/core.h>

#include <cmath>

#include "server/stream/replies.h"
#include "townsfolk/v1/client.pb.h"

namespace townsfolk::stream {

using proto::CloseReason;
using proto::Closing;

Session::Session(ClientId id, Link& link, bool trusted, Shared& shared)
    : id_(id),
      link_(link),
      shared_(shared),
      trusted_(trusted),
      heard_at_(shared.scene.tick()),
      messages_(kMessagesPerSecond, kMessageBurst, shared.scene.tick()) {}

Session::Outcome Session::receive(std::string_view bytes, std::int64_t now_us, bool limit_rate) {
  const proto::Tick tick = shared_.scene.tick();
  v1::ClientMessage message;
  deframer_.feed(bytes);
  while (const auto next = deframer_.next()) {
    if (limit_rate) {
      if (messages_.left(tick) <= 0) {
        return Closing{CloseReason::kTooManyMessages,
                       fmt::format("send at most {} messages a second", kMessagesPerSecond)};
      }
      messages_.spend(1);
    }
    if (!message.ParseFromArray(next->payload.data(), static_cast<int>(next->payload.size()))) {
      return Closing{CloseReason::kMalformed,
                     "that is not a townsfolk.v1.ClientMessage after its length as a varint"};
    }
    if (!message.has_sample_request()) shared_.counters.bytes_received += next->wire_bytes;
    heard_at_ = tick;
    if (Outcome closing = handle(message, now_us)) return closing;
  }
  if (deframer_.oversized()) {
    return Closing{CloseReason::kOversized,
                   fmt::format("a message may have at most {} bytes, after its length as a varint",
                               proto::kClientMessageBytesMax)};
  }
  relay_avatar();
  return flush();
}

Session::Outcome Session::handle(const v1::ClientMessage& message, std::int64_t now_us) {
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
      append_pong(message.ping().client_time_us(), now_us, shared_.out);
      break;
    case v1::ClientMessage::kPlacesRequest:
      places_wanted_ = {message.places_request().first(), message.places_request().count()};
      break;
    case v1::ClientMessage::kSampleRequest:
      if (!trusted_) {
        return Closing{CloseReason::kNotAllowed,
                       "only a client on the server's own machine may ask for the true state"};
      }
      wants_sample_ = true;
      break;
    case v1::ClientMessage::kRequest:
      return handle_request(message.request());
    case v1::ClientMessage::KIND_NOT_SET:
      break;
  }
  return std::nullopt;
}

Session::Outcome Session::handle_hello(const v1::Hello& hello) {
  if (hello.protocol_version() != proto::kProtocolVersion) {
    return Closing{CloseReason::kWrongVersion,
                   fmt::format("this server speaks version {} of the protocol, and not {}",
                               proto::kProtocolVersion, hello.protocol_version())};
  }
  const std::uint32_t bytes_per_second =
      hello.bytes_per_second() == 0
          ? kBytesPerSecondDefault
          : std::clamp(hello.bytes_per_second(), kBytesPerSecondMin, kBytesPerSecondMax);
  bytes_ = Allowance(bytes_per_second, bytes_per_second / 2, shared_.scene.tick());
  spectator_ = hello.spectator();
  avatar_ = ++shared_.last_avatar;
  shared_.scene.open_view(id_, avatar_);
  append_welcome(shared_.scene.world(), {shared_.epoch, avatar_, bytes_per_second}, shared_.out);
  return std::nullopt;
}

Session::Outcome Session::handle_move(const v1::Move& move) {
  const proto::PlaceAvatar report{avatar_,
                                  {move.x(), move.y(), move.z()},
                                  {move.velocity_x(), move.velocity_y(), move.velocity_z()},
                                  {std::cos(move.heading_rad()), std::sin(move.heading_rad())},
                                  move.view_range_m(),
                                  spectator_};
  if (std::optional<std::string> fault = find_fault(report, shared_.scene.bounds())) {
    return Closing{CloseReason::kBadValue, std::move(*fault)};
  }
  relay_.report(report);
  return std::nullopt;
}

Session::Outcome Session::handle_ack(proto::Tick tick) {
  if (!last_frame_at_ || tick > *last_frame_at_) {
    return Closing{CloseReason::kBadValue,
                   fmt::format("no frame of tick {} was sent: acknowledge a Frame's tick", tick)};
  }
  window_.acknowledge(tick);
  return std::nullopt;
}

Session::Outcome Session::handle_request(const v1::Request& request) {
  if (!shared_.give_request || requests_.add(std::make_shared<v1::Request>(request))) {
    return std::nullopt;
  }
  return Closing{CloseReason::kTooManyMessages,
                 fmt::format("have at most {} requests unanswered", kRequestsUnansweredMax)};
}

// A trusted client's answers are outside its budget, so that inspecting does not change its view.
Session::Outcome Session::serve_requests() {
  while (requests_.has_answers() || requests_.has_waiting()) {
    if (!requests_.has_answers()) {
      if (!trusted_ && bytes_.left(shared_.scene.tick()) <= 0) break;
      shared_.give_request({id_, avatar_, trusted_}, *requests_.take_next());
    }
    shared_.out += requests_.take_answers();
    if (!trusted_) bytes_.spend(std::ssize(shared_.out));
    if (Outcome closing = flush()) return closing;
  }
  return std::nullopt;
}

void Session::relay_avatar() {
  if (const auto command = relay_.release(shared_.scene.tick())) shared_.give_command(*command);
}

Session::Outcome Session::check_timeouts() const {
  const proto::Tick tick = shared_.scene.tick();
  const auto seconds = [](proto::Tick ticks) { return ticks / proto::kTicksPerSecond; };
  if (!welcomed() && tick - heard_at_ > kHelloTimeoutTicks) {
    return Closing{CloseReason::kSilent, fmt::format("send Hello within {} s of connecting",
                                                     seconds(kHelloTimeoutTicks))};
  }
  if (tick - heard_at_ > kSilenceTimeoutTicks) {
    return Closing{CloseReason::kSilent, fmt::format("nothing came for {} s: send a Ping when idle",
                                                     seconds(kSilenceTimeoutTicks))};
  }
  if (window_.longest_wait(tick) > kAckTimeoutTicks) {
    return Closing{CloseReason::kTooSlow,
                   fmt::format("a frame had no Ack for {} s: read frames and acknowledge them",
                               seconds(kAckTimeoutTicks))};
  }
  return std::nullopt;
}

Session::Outcome Session::advance(std::int64_t tick_due_us, const Sampler* sampler) {
  if (Outcome closing = check_timeouts()) return closing;
  if (!welcomed()) return std::nullopt;
  if (Outcome closing = serve_requests()) return closing;
  relay_avatar();
  const proto::Tick tick = shared_.scene.tick();
  if (tick < next_frame_at_) return std::nullopt;
  // Clients take turns by their ids, which spreads the writes evenly over the ticks.
  next_frame_at_ = tick + kTicksPerFrame - (tick + id_) % kTicksPerFrame;

  if (places_wanted_ && bytes_.left(tick) > 0) {
    append_places(shared_.scene.world(), places_wanted_->first, places_wanted_->count, shared_.out);
    bytes_.spend(std::ssize(shared_.out));
    places_wanted_.reset();
  }
  View& view = shared_.scene.view(id_);
  if (!view.placed) return flush();
  if (window_.full()) {
    skip_frame(view, shared_.counters);
    return flush();
  }
  append_frame(view, tick_due_us);
  const std::size_t counted_bytes = shared_.out.size();
  if (wants_sample_ && sampler != nullptr) {
    sampler->append(view, shared_.out);
    wants_sample_ = false;
  }
  return flush(shared_.out.size() - counted_bytes);
}

void Session::append_frame(View& view, std::int64_t tick_due_us) {
  const Scene& scene = shared_.scene;
  const proto::Tick tick = scene.tick();
  shared_.plan.choose(scene, view, bytes_.left(tick), shared_.counters);
  const bool with_calendar = !last_frame_at_ || scene.clock_set_tick() > last_calendar_at_ ||
                             tick - last_calendar_at_ >= kCalendarTicks;
  if (shared_.plan.empty() && !with_calendar && tick - *last_frame_at_ < kHeartbeatTicks) return;

  const std::size_t start = shared_.out.size();
  shared_.writer.append(scene, view, shared_.plan, {tick_due_us / 1000, with_calendar},
                        shared_.counters, shared_.out);
  const std::size_t frame_bytes = shared_.out.size() - start;
  bytes_.spend(static_cast<std::int64_t>(frame_bytes));
  window_.sent(tick, frame_bytes);
  last_frame_at_ = tick;
  if (with_calendar) last_calendar_at_ = tick;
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
  if (closing.reason != CloseReason::kDisconnected) append_close(closing, shared_.out);
  flush();
  link_.close();
  if (welcomed()) shared_.scene.close_view(id_);
  if (relay_.has_joined()) shared_.give_command(proto::RemoveAvatar{avatar_});
}

}  // namespace townsfolk::stream
