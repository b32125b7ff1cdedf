#include "tools/sdk/cpp/playout.h"

#include <algorithm>
#include <span>

namespace townsfolk::client {
namespace {

// How much longer than the fastest recent frame a frame may take, and still be in time.
constexpr double kSlackTicksMin = 2;
constexpr double kSlackTicksMax = 8;
// A frame comes at least once a second. If none comes, bodies stop, so that they do not walk
// through walls.
constexpr double kCoastS = 1.25;
constexpr double kCatchUpTicksMax = 10;

double seconds_between(std::int64_t from_us, std::int64_t to_us) {
  return (static_cast<double>(to_us) - static_cast<double>(from_us)) / 1e6;
}

}  // namespace

void Playout::add(const FrameInfo& frame, std::int64_t now_us) {
  // Frames that are read in one call were delayed by the game, and not by the network.
  if (transit_count_ == 0 || now_us != arrived_at_us_) ++transit_count_;
  transits_s_[(transit_count_ - 1) % transits_s_.size()] =
      seconds_between(frame.server_time_us, now_us);
  arrived_at_us_ = now_us;
  frame_ = frame;
}

double Playout::advance(const Welcome& welcome, std::int64_t now_us) {
  if (drawn_tick_ && now_us <= drawn_at_us_) return *drawn_tick_;
  const double rate = welcome.ticks_per_second;
  const auto [quickest_s, slowest_s] = std::ranges::minmax(
      std::span(transits_s_).first(std::min(transit_count_, transits_s_.size())));
  const double slack = std::clamp((slowest_s - quickest_s) * rate, kSlackTicksMin, kSlackTicksMax);
  const double settled =
      static_cast<double>(frame_.tick) - welcome.ticks_per_frame - Track::kBlendTicks;
  const double aim =
      settled + (seconds_between(frame_.server_time_us, now_us) - quickest_s) * rate - slack;

  double tick = aim;
  if (drawn_tick_) {
    const double elapsed_s = seconds_between(drawn_at_us_, now_us);
    const double steady = *drawn_tick_ + elapsed_s * rate;
    const double eased = steady + (aim - steady) * std::min(elapsed_s, 1.0);
    if (aim - steady <= kCatchUpTicksMax) tick = std::max(eased, *drawn_tick_);
  }
  drawn_at_us_ = now_us;
  return drawn_tick_.emplace(std::min(tick, settled + kCoastS * rate - kSlackTicksMin));
}

}  // namespace townsfolk::client
