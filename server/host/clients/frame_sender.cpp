#include "server/host/clients/frame_sender.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

namespace townsfolk::host {
namespace {

static_assert((LoadController::kLevelMax + 1) * stream::kTicksPerFrame ==
              stream::kTicksPerFrameMax);

void log_overload_change(const OverloadReport& before, const OverloadReport& now,
                         const store::Log& log) {
  constexpr std::array<std::string_view, 4> kDetailNames = {"as usual", "only in view",
                                                            "only near players", "off"};
  if (now.tick.detail == before.tick.detail && now.ticks_per_frame == before.ticks_per_frame)
    return;
  const std::string text = fmt::format(
      "the tick is {:.0f}% busy and the stream {:.0f}%, so detail is {}, with {:.3g} frames a "
      "second",
      100 * now.tick.load.ratio, 100 * now.stream.ratio,
      kDetailNames.at(static_cast<std::size_t>(now.tick.detail)),
      static_cast<double>(proto::kTicksPerSecond) / now.ticks_per_frame);
  if (now.tick.detail > before.tick.detail || now.ticks_per_frame > before.ticks_per_frame) {
    log.warning("overloaded: " + text);
  } else {
    log.info("recovering: " + text);
  }
}

}  // namespace

void FrameSender::begin_pass() {
  if (relaying_) environment_.on_frames_sent(pass_us_);
  pass_started_us_ = environment_.now_us();
}

void FrameSender::send(proto::Tick ticks, std::int64_t due_us, const proto::Truth* truth,
                       const proto::TruthScope& scope) {
  choose_frame_rate(ticks);
  stream_.send_frames(due_us, truth, scope);
  pass_us_ = environment_.now_us() - pass_started_us_;
  if (!std::exchange(relaying_, true)) environment_.post([this] { relay(); });
}

void FrameSender::choose_frame_rate(proto::Tick ticks) {
  for (proto::Tick tick = 0; tick < ticks; ++tick) load_controller_.observe(pass_us_ / ticks);
  const TickLoad busiest = host_.highest_load();
  // No player can see the first level of detail go, so the frame rate drops only at the second.
  const int level = std::max(load_controller_.load().level, busiest.load.level - 1);
  const OverloadReport now{busiest, load_controller_.load(), (level + 1) * stream::kTicksPerFrame};
  log_overload_change(std::exchange(overload_, now), now, environment_.log);
  stream_.set_ticks_per_frame(now.ticks_per_frame);
}

// Sends the relayed frames a piece at a time, so that commands are read and answered in between.
void FrameSender::relay() {
  const std::int64_t started_us = environment_.now_us();
  relaying_ = stream_.relay_some();
  pass_us_ += environment_.now_us() - started_us;
  if (relaying_) {
    environment_.post([this] { relay(); });
  } else {
    environment_.on_frames_sent(pass_us_);
  }
}

}  // namespace townsfolk::host
