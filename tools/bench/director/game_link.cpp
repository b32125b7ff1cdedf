#include "tools/bench/director/game_link.h"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "proto/framing.h"
#include "townsfolk/v1/client.pb.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::bench {
namespace {

// Players have machines of their own, so applying every view here would only starve the server.
constexpr proto::AvatarId kApplyOneViewIn = 100;

}  // namespace

GameLink::GameLink(std::uint16_t port) : socket_(port) {
  v1::ClientMessage hello;
  hello.mutable_hello()->set_protocol_version(proto::kProtocolVersion);
  hello.mutable_hello()->set_resume_key(1);
  send(hello);
  reader_ = std::thread([this] { read_until_stopped(); });
}

GameLink::~GameLink() {
  stopping_ = true;
  // The answer to a ping wakes the reader.
  v1::ClientMessage ping;
  ping.mutable_ping();
  send(ping);
  reader_.join();
}

void GameLink::send(const v1::ClientMessage& message) {
  std::string bytes;
  proto::append_framed(message, bytes);
  const std::lock_guard lock(writing_);
  socket_.write(bytes);
}

std::vector<glm::vec3> GameLink::fetch_places() {
  std::unique_lock lock(mutex_);
  while (!places_ended_) {
    const std::uint32_t first = places_read_;
    v1::ClientMessage message;
    message.mutable_places_request()->set_first(first);
    message.mutable_places_request()->set_count(UINT16_MAX);
    send(message);
    if (!page_came_.wait_for(lock, std::chrono::seconds(20),
                             [&] { return places_ended_ || places_read_ > first; })) {
      throw std::runtime_error("the server sent no places");
    }
  }
  return places_;
}

void GameLink::ask(v1::ClientMessage& message) {
  {
    const std::lock_guard lock(mutex_);
    message.mutable_request()->set_request_id(++last_id_);
    asked_[last_id_] = {std::chrono::steady_clock::now(), message.request().has_order()};
  }
  send(message);
}

std::size_t GameLink::unanswered() const {
  const std::lock_guard lock(mutex_);
  return asked_.size();
}

GameLink::Tally GameLink::take_tally() {
  const std::lock_guard lock(mutex_);
  return std::exchange(tally_, {});
}

void GameLink::read_until_stopped() {
  proto::Deframer deframer(proto::kServerMessageBytesMax);
  v1::ServerMessage message;
  v1::ClientMessage ack;
  while (!stopping_) {
    const std::string bytes = socket_.read_some();
    if (bytes.empty()) return;
    deframer.feed(bytes);
    while (const auto next = deframer.next()) {
      if (!message.ParseFromArray(next->payload.data(), static_cast<int>(next->payload.size()))) {
        return;
      }
      take(message);
    }
    if (relayed_tick_ > ack.ack().tick()) {
      ack.mutable_ack()->set_tick(relayed_tick_);
      send(ack);
    }
  }
}

void GameLink::take(const v1::ServerMessage& message) {
  const std::lock_guard lock(mutex_);
  if (message.has_answer()) take_answer(message.answer());
  if (message.has_relay()) take_relay(message.relay());
  if (message.has_close()) fmt::print(stderr, "the server closed: {}\n", message.close().detail());
  if (!message.has_places()) return;
  for (const v1::Place& place : message.places().places()) {
    const v1::Point& at = place.position();
    if (!place.indoors()) places_.emplace_back(at.x(), at.y(), at.z());
  }
  places_read_ += message.places().places_size();
  places_ended_ = message.places().places().empty();
  page_came_.notify_all();
}

void GameLink::take_answer(const v1::Answer& answer) {
  const Asked asked = asked_.at(answer.request_id());
  asked_.erase(answer.request_id());
  const std::chrono::duration<double, std::milli> waited =
      std::chrono::steady_clock::now() - asked.at;
  (asked.is_order ? tally_.order_ms : tally_.other_ms).push_back(waited.count());
  if (answer.has_refusal() && tally_.refused++ == 0) {
    fmt::print(stderr, "a command was refused: {}\n", answer.refusal().detail());
  }
}

void GameLink::take_relay(const v1::Relay& relay) {
  relayed_tick_ = relay.tick();
  for (int row = 0; row < relay.avatar_ids_size(); ++row) {
    const proto::AvatarId avatar = relay.avatar_ids(row);
    const std::string& payload = relay.payloads(row);
    if (avatar >= started_.size()) started_.resize(avatar + 1);
    if (!started_[avatar]) ++views_started_;
    started_[avatar] = true;
    ++tally_.frames;
    tally_.relayed_bytes += payload.size();
    if (avatar % kApplyOneViewIn != 0) continue;
    client::Client& player = players_[avatar].client;
    if (!player.receive(payload, 0).ok()) ++tally_.frames_broken;
    ++tally_.frames_applied;
    tally_.npcs_seen += player.replica().npc_count();
  }
}

}  // namespace townsfolk::bench
