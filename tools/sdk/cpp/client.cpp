#include "tools/sdk/cpp/client.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "tools/sdk/cpp/decode.h"
#include "townsfolk/v1/client.pb.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::client {
namespace {

constexpr std::int64_t kPingEveryUs = 2'000'000;
// For the server's work on a tick, and for jitter on the way.
constexpr double kSlackTicks = 2;
// A frame comes at least once a second. With none, bodies halt rather than walk on through walls.
constexpr double kCoastS = 1.25;
// No real tick or time in milliseconds is larger, and sums of these cannot overflow.
constexpr std::int64_t kCountMax = std::int64_t{1} << 52;

absl::Status broken_protocol(std::string_view what) {
  return absl::DataLossError(fmt::format(
      "the server sent {}: check that this is Townsfolk's game port, and not its HTTP port", what));
}

bool is_count(std::int64_t number) { return number >= 0 && number <= kCountMax; }

}  // namespace

Client::Client(Listener& listener, const Options& options) : listener_(listener) {
  v1::ClientMessage message;
  v1::Hello& hello = *message.mutable_hello();
  hello.set_protocol_version(proto::kProtocolVersion);
  hello.set_spectator(options.spectator);
  hello.set_bytes_per_second(options.bytes_per_second);
  proto::append_framed(message, output_);
}

void Client::request_places(proto::PlaceId first, std::uint32_t count) {
  v1::ClientMessage message;
  message.mutable_places_request()->set_first(first);
  message.mutable_places_request()->set_count(count);
  proto::append_framed(message, output_);
}

void Client::request_sample() {
  v1::ClientMessage message;
  message.mutable_sample_request();
  proto::append_framed(message, output_);
}

std::string Client::take_output(std::int64_t now_us) {
  v1::ClientMessage message;
  if (std::exchange(ack_due_, false)) {
    message.mutable_ack()->set_tick(last_frame_->tick);
    proto::append_framed(message, output_);
  }
  if (const std::optional<Move> latest = std::exchange(move_, std::nullopt)) {
    v1::Move& move = *message.mutable_move();
    move.set_x(latest->pose.position.x);
    move.set_y(latest->pose.position.y);
    move.set_z(latest->pose.position.z);
    move.set_velocity_x(latest->pose.velocity_m_s.x);
    move.set_velocity_y(latest->pose.velocity_m_s.y);
    move.set_velocity_z(latest->pose.velocity_m_s.z);
    move.set_heading_rad(latest->pose.heading_rad);
    move.set_view_range_m(latest->view_range_m);
    proto::append_framed(message, output_);
  }
  if (!pinged_at_us_ || now_us - *pinged_at_us_ >= kPingEveryUs) {
    pinged_at_us_ = now_us;
    message.mutable_ping()->set_client_time_us(now_us);
    proto::append_framed(message, output_);
  }
  return std::exchange(output_, {});
}

absl::Status Client::receive(std::string_view bytes, std::int64_t now_us) {
  if (!status_.ok()) return status_;
  deframer_.feed(bytes);
  while (const auto message = deframer_.next()) {
    status_ = receive_message(*message, now_us);
    if (!status_.ok()) return status_;
  }
  if (deframer_.oversized()) status_ = broken_protocol("an oversized message");
  return status_;
}

absl::Status Client::receive_message(const proto::Deframer::Message& wire, std::int64_t now_us) {
  // An ordinary frame is parsed without touching the heap.
  alignas(8) std::array<char, 32'768> first_block;
  google::protobuf::Arena arena(first_block.data(), first_block.size());
  auto& message = *google::protobuf::Arena::CreateMessage<v1::ServerMessage>(&arena);
  if (!message.ParseFromArray(wire.payload.data(), static_cast<int>(wire.payload.size()))) {
    return broken_protocol("a message that cannot be read");
  }
  if (!message.has_sample()) bytes_received_ += wire.wire_bytes;
  return handle(message, now_us);
}

absl::Status Client::handle(const v1::ServerMessage& message, std::int64_t now_us) {
  if (!message.has_close() && message.has_welcome() == welcome_.has_value()) {
    return broken_protocol("no Welcome, or a second one");
  }
  switch (message.kind_case()) {
    case v1::ServerMessage::kWelcome:
      if (message.welcome().ticks_per_second() == 0 || !(message.welcome().day_length_s() > 0)) {
        return broken_protocol("a Welcome without a clock");
      }
      listener_.on_welcome(welcome_.emplace(decode_welcome(message.welcome())));
      break;
    case v1::ServerMessage::kFrame:
      return handle_frame(message.frame());
    case v1::ServerMessage::kPong:
      clock_.add_pong(static_cast<double>(message.pong().client_time_us()),
                      static_cast<double>(message.pong().server_time_us()),
                      static_cast<double>(now_us));
      break;
    case v1::ServerMessage::kPlaces: {
      std::vector<Place> places;
      for (const v1::Place& place : message.places().places())
        places.push_back(decode_place(place));
      listener_.on_places(places);
      break;
    }
    case v1::ServerMessage::kSample:
      if (!decode_sample_part(message.sample(), sample_))
        return broken_protocol("an uneven sample");
      if (message.sample().last_part()) listener_.on_sample(std::exchange(sample_, {}));
      break;
    case v1::ServerMessage::kClose:
      closing_ = {static_cast<proto::CloseReason>(message.close().reason()),
                  message.close().detail()};
      return absl::AbortedError(fmt::format("the server closed the connection ({}): {}",
                                            proto::name_of(closing_->reason), closing_->detail));
    case v1::ServerMessage::kAnswer:
    case v1::ServerMessage::kRelay:
    case v1::ServerMessage::KIND_NOT_SET:
      break;
  }
  return absl::OkStatus();
}

absl::Status Client::handle_frame(const v1::Frame& frame) {
  if (!is_count(frame.tick()) || !is_count(frame.server_time_ms()) ||
      (last_frame_ && frame.tick() <= last_frame_->tick)) {
    return broken_protocol("a frame whose time is out of order");
  }
  last_frame_ = {frame.tick(), frame.server_time_ms() * 1000, frame.waiting()};
  ack_due_ = true;
  if (frame.has_calendar()) {
    calendar_ = {frame.calendar().day(), frame.calendar().second()};
    calendar_tick_ = frame.tick();
    calendar_speed_ = frame.calendar().has_speed() ? frame.calendar().speed() : 1;
  }
  absl::Status status = replica_.apply(frame, *welcome_, listener_);
  if (status.ok()) listener_.on_frame(*last_frame_);
  return status;
}

double Client::render_tick(std::int64_t now_us) const {
  if (!last_frame_) return 0;
  const auto frame_time_us = static_cast<double>(last_frame_->server_time_us);
  const double arriving_us =
      clock_.server_time_us(now_us).value_or(frame_time_us) - clock_.round_trip_us() / 2;
  const double ticks_past_frame =
      std::min((arriving_us - frame_time_us) / 1e6, kCoastS) * welcome_->ticks_per_second;
  return static_cast<double>(last_frame_->tick) + ticks_past_frame -
         (welcome_->ticks_per_frame + Track::kBlendTicks + kSlackTicks);
}

proto::GameTime Client::game_time(double tick) const {
  constexpr double kDayS = 86'400;
  if (!welcome_) return calendar_;
  const double real_s = (tick - static_cast<double>(calendar_tick_)) / welcome_->ticks_per_second;
  const double second =
      calendar_.second + real_s * calendar_speed_ * kDayS / welcome_->day_length_s;
  const double days = std::floor(second / kDayS);
  return {calendar_.day + std::llround(days), second - days * kDayS};
}

}  // namespace townsfolk::client
