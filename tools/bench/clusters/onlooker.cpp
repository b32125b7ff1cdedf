#include "tools/bench/clusters/onlooker.h"

#include <algorithm>
#include <cmath>
#include <system_error>

#include "server/net/transport/system.h"

namespace townsfolk::bench {
namespace {

constexpr std::int64_t kConnectEveryUs = 250'000;
constexpr std::int64_t kAskForSampleEveryUs = 500'000;
// Nearer the edge than this, an NPC may have walked out between two frames.
constexpr float kWellInsideM = 8;

}  // namespace

Onlooker::Onlooker(Seat seat, std::vector<std::uint16_t> ports, std::size_t first_port)
    : seat_(std::move(seat)), ports_(std::move(ports)), next_port_(first_port) {}

void Onlooker::take_turn() {
  if (!client_ && !connect()) return;
  const std::int64_t now_us = net::now_us();
  const std::optional<std::string> bytes = socket_->read_arrived();
  if (!bytes || !client_->receive(*bytes, now_us).ok()) {
    hang_up();
    return;
  }
  if (seat_.verify && sightings_.has_whole_view && now_us >= next_sample_at_us_) {
    next_sample_at_us_ = now_us + kAskForSampleEveryUs;
    client_->request_sample();
  }
  // A write that fails shows in the next read.
  if (const std::string output = client_->take_output(now_us); !output.empty())
    socket_->write(output);
}

void Onlooker::move_to(glm::vec3 position) {
  seat_.position = position;
  if (client_) client_->move({position}, seat_.range_m);
}

bool Onlooker::connect() {
  const std::int64_t now_us = net::now_us();
  if (now_us < next_connect_at_us_ || sightings_.close_reason == proto::CloseReason::kBadToken)
    return false;
  next_connect_at_us_ = now_us + kConnectEveryUs;
  try {
    socket_.emplace(ports_[next_port_++ % ports_.size()]);
  } catch (const std::system_error&) {
    return false;
  }
  client::Listener& listener = *this;
  client_.emplace(listener, seat_.options).move({seat_.position}, seat_.range_m);
  return true;
}

void Onlooker::hang_up() {
  sightings_.drops += client_->welcome() ? 1 : 0;
  if (client_->closing()) sightings_.close_reason = client_->closing()->reason;
  sightings_.has_whole_view = false;
  sightings_.clean_samples = 0;
  client_.reset();
  socket_.reset();
}

glm::vec3 Onlooker::position_of(const client::Body& body) const {
  return proto::position_at(body.track.latest(), client_->last_frame()->tick);
}

std::map<std::uint32_t, glm::vec3> Onlooker::in_view(client::Body::Kind kind) const {
  std::map<std::uint32_t, glm::vec3> positions;
  if (!client_) return positions;
  client_->replica().for_each_body([&](const client::Body& body) {
    if (body.kind == kind) positions[body.id] = position_of(body);
  });
  return positions;
}

void Onlooker::on_welcome(const client::Welcome& welcome) {
  ++sightings_.welcomes;
  sightings_.avatar = welcome.avatar;
  sightings_.role = welcome.role;
}

void Onlooker::on_leave(const client::Body& body, proto::LeaveReason /*reason*/) {
  if (body.kind != client::Body::Kind::kNpc) return;
  const glm::vec3 offset = position_of(body) - seat_.position;
  const float out_m = std::max(std::abs(offset.x), std::abs(offset.z));
  sightings_.vanishings += out_m < seat_.range_m - kWellInsideM ? 1 : 0;
}

void Onlooker::on_npc_event(const proto::NpcEvent& event) {
  if (event.kind == proto::NpcEvent::Kind::kCue) {
    sightings_.cues_at_us.emplace(event.text, net::now_us());
  } else if (event.kind == proto::NpcEvent::Kind::kGreeting && event.avatar == sightings_.avatar) {
    sightings_.greeted_by.insert(event.npc);
  }
}

void Onlooker::on_frame(const client::FrameInfo& frame) {
  ++sightings_.frames;
  sightings_.has_whole_view |= frame.waiting == 0;
}

void Onlooker::on_sample(const client::Sample& sample) {
  bot::Verdict& verdict = sightings_.verdict;
  const std::uint64_t compared_before = verdict.compared;
  const std::uint64_t mismatches_before = verdict.mismatches;
  bot::verify(client_->replica(), sample, client_->welcome()->view_margin_m, verdict);
  const bool clean = verdict.compared > compared_before && verdict.mismatches == mismatches_before;
  sightings_.clean_samples = clean ? sightings_.clean_samples + 1 : 0;
}

}  // namespace townsfolk::bench
