#include "tools/sdk/cpp/client.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tools/sdk/cpp/decode.h"
#include "tools/sdk/cpp/encode.h"

namespace townsfolk::client {
namespace {

constexpr std::int64_t kPingEveryUs = 2'000'000;
// No real tick or time in milliseconds is larger, and sums of these cannot overflow.
constexpr std::uint64_t kCountMax = std::uint64_t{1} << 52;
// The server closes a client that has more.
constexpr std::size_t kUnansweredMax = 16;

enum ServerMessageKind : std::uint8_t {
  kWelcome = 1,
  kFrame,
  kPong,
  kPlaces,
  kSample,
  kClose,
  kAnswer
};

}  // namespace

Client::Client(Listener& listener, const Options& options)
    : listener_(listener), relayed_(options.relayed), output_(encode_hello(options)) {}

void Client::request_places(proto::PlaceId first, std::uint32_t count) {
  output_ += encode_places_request(first, count);
}

void Client::request_sample() { output_ += encode_sample_request(); }

RequestId Client::interact(Interaction kind, proto::NpcId npc, std::string_view text) {
  return is_utf8(text) ? ask(encode_interact(next_request_, kind, npc, text)) : kNoRequest;
}

RequestId Client::perform(bool performing) {
  return ask(encode_perform(next_request_, performing));
}

RequestId Client::join_queue(std::string_view place) {
  return is_utf8(place) ? ask(encode_join_queue(next_request_, place)) : kNoRequest;
}

RequestId Client::take_seat(std::string_view place, std::optional<std::uint32_t> seat) {
  return is_utf8(place) ? ask(encode_take_seat(next_request_, place, seat)) : kNoRequest;
}

RequestId Client::leave_place(std::string_view place) {
  return is_utf8(place) ? ask(encode_leave_place(next_request_, place)) : kNoRequest;
}

RequestId Client::renew(std::string_view token) {
  return is_utf8(token) ? ask(encode_renew(next_request_, token)) : kNoRequest;
}

RequestId Client::ask(const std::string& request) {
  if (relayed_ || !status_.ok() || unanswered_.size() == kUnansweredMax ||
      request.size() > proto::kClientMessageBytesMax) {
    return kNoRequest;
  }
  // The server checks an order against the last position that the player sent.
  output_ += std::exchange(move_, {});
  output_ += request;
  unanswered_.push_back(next_request_);
  if (++next_request_ == kNoRequest) ++next_request_;
  return unanswered_.back();
}

void Client::move(const Pose& pose, float view_range_m) { move_ = encode_move(pose, view_range_m); }

std::string Client::take_output(std::int64_t now_us) {
  if (const std::optional<proto::Tick> tick = std::exchange(tick_to_ack_, std::nullopt)) {
    output_ += encode_ack(*tick);
  }
  output_ += std::exchange(move_, {});
  if (!pinged_at_us_ || now_us - *pinged_at_us_ >= kPingEveryUs) {
    pinged_at_us_ = now_us;
    output_ += encode_ping(now_us);
  }
  return std::exchange(output_, {});
}

Status Client::receive(std::string_view bytes, std::int64_t now_us) {
  if (!status_.ok()) return status_;
  try {
    deframer_.feed(bytes);
    while (const auto wire = deframer_.next()) {
      const Message message(wire->payload);
      if (!message.has(kSample)) bytes_received_ += wire->wire_bytes;
      handle(message, now_us);
      if (!status_.ok()) return status_;
    }
    if (deframer_.oversized()) throw BrokenProtocol{"an oversized message"};
  } catch (const BrokenProtocol& broken) {
    const bool maybe_misdialled = !welcome_ && !relayed_;
    status_ = Status("the server sent " + std::string(broken.what) +
                     (maybe_misdialled ? ": check that this is Townsfolk's game port, and not its "
                                         "HTTP port, and whether it needs TLS"
                                       : ""));
  }
  return status_;
}

void Client::end() {
  if (status_.ok()) status_ = Status("the connection has ended");
  replica_.clear(listener_);
  for (const RequestId request : std::exchange(unanswered_, {})) {
    listener_.on_answer(
        {request, Refusal::kUnanswered, "the connection ended first", std::nullopt});
  }
}

void Client::handle(const Message& message, std::int64_t now_us) {
  if (message.has(kClose)) {
    const Message close = message.child(kClose);
    closing_ = {static_cast<proto::CloseReason>(close.u32(1)), std::string(close.text(2))};
    status_ = Status("the server closed the connection (" +
                     std::string(proto::name_of(closing_->reason)) + "): " + closing_->detail);
  } else if (message.has(kWelcome)) {
    Welcome welcome = decode_welcome(message.child(kWelcome));
    replica_.clear(listener_);
    last_frame_.reset();
    playout_ = {};
    listener_.on_welcome(welcome_.emplace(std::move(welcome)));
  } else if (!welcome_) {
    if (!relayed_) throw BrokenProtocol{"no Welcome"};
  } else if (message.has(kFrame)) {
    handle_frame(message.child(kFrame), now_us);
  } else if (message.has(kPong)) {
    const Message pong = message.child(kPong);
    clock_.add_pong(static_cast<double>(pong.i64(1)), static_cast<double>(pong.i64(2)),
                    static_cast<double>(now_us));
  } else if (message.has(kPlaces)) {
    std::vector<Place> places;
    message.child(kPlaces).for_each(
        1, [&](std::string_view place) { places.push_back(decode_place(Message(place))); });
    listener_.on_places(places);
  } else if (message.has(kSample)) {
    if (decode_sample_part(message.child(kSample), sample_)) {
      listener_.on_sample(std::exchange(sample_, {}));
    }
  } else if (message.has(kAnswer)) {
    handle_answer(message.child(kAnswer));
  }
}

void Client::handle_answer(const Message& answer) {
  const Message refusal = answer.child(2);
  const Message done = answer.child(3);
  // It is decoded first, so that a request whose answer is broken still gets kUnanswered.
  const std::optional<PlaceUse> use =
      done.has(5) ? std::optional(decode_place_use(done.child(5))) : std::nullopt;
  if (std::erase(unanswered_, answer.u32(1)) == 0) return;
  const auto reason = static_cast<Refusal>(refusal.u32(1));
  listener_.on_answer({answer.u32(1),
                       answer.has(2) && reason == Refusal::kNone ? Refusal::kUnknownKind : reason,
                       std::string(refusal.text(2)), use});
}

void Client::handle_frame(const Message& frame, std::int64_t now_us) {
  if (frame.u64(1) > kCountMax || frame.u64(2) > kCountMax ||
      (last_frame_ && frame.i64(1) <= last_frame_->tick)) {
    throw BrokenProtocol{"a frame whose time is out of order"};
  }
  last_frame_ = {frame.i64(1), frame.i64(2) * 1000, frame.u32(11)};
  tick_to_ack_ = last_frame_->tick;
  playout_.add(*last_frame_, now_us);
  if (frame.has(3)) {
    const Message calendar = frame.child(3);
    calendar_ = {calendar.i64(1), calendar.f64(2)};
    calendar_tick_ = last_frame_->tick;
    calendar_speed_ = calendar.has(3) ? calendar.u32(3) : 1;
  }
  replica_.apply(frame, *welcome_, playout_.drawn_tick(), listener_);
  listener_.on_frame(*last_frame_);
}

double Client::render_tick(std::int64_t now_us) {
  return last_frame_ ? playout_.advance(*welcome_, now_us) : 0;
}

double Client::drawn_tick() const {
  return playout_.drawn_tick().value_or(last_frame_ ? static_cast<double>(last_frame_->tick) : 0);
}

proto::GameTime Client::game_time(double tick) const {
  constexpr double kDayS = 86'400;
  if (!last_frame_) return calendar_;
  const double real_s = (tick - static_cast<double>(calendar_tick_)) / welcome_->ticks_per_second;
  const double second =
      calendar_.second + real_s * calendar_speed_ * kDayS / welcome_->day_length_s;
  const double days = std::floor(second / kDayS);
  return {std::llround(static_cast<double>(calendar_.day) + days), second - days * kDayS};
}

}  // namespace townsfolk::client
