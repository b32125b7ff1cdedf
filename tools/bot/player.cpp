#include "tools/bot/player.h"

#include <glm/geometric.hpp>

#include "base/random.h"

namespace townsfolk::bot {
namespace {

constexpr std::int64_t kSampleEveryUs = 2'000'000;
// If no NPC walks nearby for this long, the player tries another place.
constexpr float kPatienceS = 5;
// A longer pause means that the machine stalled, so the player does not walk further for it.
constexpr float kStrideMaxS = 0.5F;
constexpr std::int64_t kIdleStepUs = 1'000'000;
// Players who gather keep to a square this wide, so that each is well within the others' range.
constexpr float kGatherSideInRanges = 0.8F;

}  // namespace

Player::Player(std::uint32_t number, const PlayerOptions& options, std::int64_t now_us,
               Tally& tally)
    : number_(number),
      options_(options),
      tally_(tally),
      started_at_us_(now_us),
      stepped_at_us_(now_us),
      now_us_(now_us),
      next_sample_at_us_(now_us),
      client_(*this, {.token = options.token}) {}

absl::Status Player::receive(std::string_view bytes, std::int64_t now_us) {
  now_us_ = now_us;
  const std::uint64_t before = client_.bytes_received();
  const client::Status status = client_.receive(bytes, now_us);
  tally_.bytes_received += client_.bytes_received() - before;
  return status.ok() ? absl::OkStatus() : absl::UnavailableError(status.message());
}

std::string Player::step(std::int64_t now_us) {
  const bool rests = options_.manner == Manner::kIdle && joined_;
  if (rests && now_us - stepped_at_us_ < kIdleStepUs - kStepUs / 2) return {};
  const float elapsed_s = static_cast<float>(now_us - stepped_at_us_) / 1e6F;
  stepped_at_us_ = now_us;
  eager_ = false;
  if (walker_ && client_.last_frame()) move(elapsed_s);
  if (walker_) client_.move(pose(), options_.range_m);
  if (options_.verify && client_.last_frame() && now_us >= next_sample_at_us_) {
    next_sample_at_us_ = now_us + kSampleEveryUs;
    client_.request_sample();
  }
  return client_.take_output(now_us);
}

std::uint32_t Player::players_in_view() const {
  std::uint32_t count = 0;
  client_.replica().for_each_body(
      [&](const client::Body& body) { count += body.kind == client::Body::Kind::kAvatar ? 1 : 0; });
  return count;
}

void Player::move(float elapsed_s) {
  const float stride_s = std::min(elapsed_s, kStrideMaxS);
  if (options_.manner == Manner::kWalk) follow_npcs(stride_s);
  if (wanderer_) wanderer_->step(stride_s);
  tally_.player_seconds += elapsed_s;
  tally_.visible_npc_seconds += static_cast<double>(client_.replica().npc_count()) * elapsed_s;
  tally_.walked_m += glm::length(pose().velocity_m_s) * stride_s;
}

void Player::follow_npcs(float stride_s) {
  // Frames with no changes are not sent, so the last one's tick may be a second old.
  const client::FrameInfo& frame = *client_.last_frame();
  const auto frame_time_us = static_cast<double>(frame.server_time_us);
  const double since_frame_s =
      (client_.clock().server_time_us(stepped_at_us_).value_or(frame_time_us) - frame_time_us) /
      1e6;
  const auto ticks = static_cast<proto::Tick>(std::clamp(since_frame_s, 0.0, 1.0) *
                                              client_.welcome()->ticks_per_second);
  walker_->step(client_.replica(), frame.tick + ticks, stride_s);
  if (walker_->stranded_s() > kPatienceS && !awaiting_place_) ask_for_a_place();
}

void Player::ask_for_a_place() {
  const std::uint32_t chooser = options_.manner == Manner::kGather ? 0 : number_;
  Random random(options_.seed, chooser, purpose("bot's start"), places_asked_++);
  client_.request_places(random.below(client_.welcome()->place_count), 1);
  awaiting_place_ = true;
}

void Player::on_welcome(const client::Welcome& /*welcome*/) {
  ++tally_.connected;
  ask_for_a_place();
  eager_ = true;
}

void Player::on_places(const std::vector<client::Place>& places) {
  const client::Welcome& welcome = *client_.welcome();
  eager_ = !walker_;
  awaiting_place_ = false;
  walker_.emplace(places.empty() ? (welcome.low + welcome.high) / 2.0F : places.front().position);
  if (options_.manner != Manner::kGather) return;
  // The square lies within the ground's box, if that is large enough.
  const float side_m = kGatherSideInRanges * options_.range_m;
  const glm::vec3 half(side_m / 2, 0, side_m / 2);
  const glm::vec3 centre =
      glm::max(glm::min(walker_->pose().position, welcome.high - half), welcome.low + half);
  wanderer_.emplace(centre, side_m, Random(options_.seed, number_, purpose("bot's steps")));
}

void Player::on_frame(const client::FrameInfo& frame) {
  ++tally_.frames;
  if (!joined_ && frame.waiting == 0) {
    joined_ = true;
    ++tally_.joined;
    tally_.join_times.add_us(static_cast<double>(now_us_ - started_at_us_));
  }
  const std::optional<double> offset_us = client_.clock().server_time_us(0);
  if (!offset_us) return;
  if (client_.clock().round_trip_us() < tally_.best_round_trip_us) {
    tally_.best_round_trip_us = client_.clock().round_trip_us();
    tally_.server_clock_offset_us = *offset_us;
  }
  tally_.frame_delays.add_us(static_cast<double>(now_us_ - frame.server_time_us) +
                             tally_.server_clock_offset_us);
}

void Player::on_npc_event(const proto::NpcEvent& event) {
  const bool greeted =
      event.kind == proto::NpcEvent::Kind::kGreeting && event.avatar == client_.welcome()->avatar;
  tally_.greetings += greeted ? 1 : 0;
}

void Player::on_sample(const client::Sample& sample) {
  verify(client_.replica(), sample, client_.welcome()->view_margin_m, tally_.verdict);
}

}  // namespace townsfolk::bot
