#include "server/stream/session/feed.h"

#include <algorithm>
#include <utility>

namespace townsfolk::stream {

void Feed::open(Scene& scene, proto::AvatarId avatar, float range_max_m) {
  close(scene);
  view_ = scene.open_view(avatar, range_max_m);
  next_turn_at_ = scene.tick() + 1;
  last_frame_at_.reset();
}

void Feed::close(Scene& scene) {
  if (is_open()) scene.close_view(std::exchange(view_, kNone));
}

void Feed::set_budget(std::uint32_t bytes_per_second, proto::Tick now) {
  bytes_per_second_ = bytes_per_second == 0
                          ? kBytesPerSecondDefault
                          : std::clamp(bytes_per_second, kBytesPerSecondMin, kBytesPerSecondMax);
  budget_ = TickBucket(bytes_per_second_, bytes_per_second_ / 2, now);
}

std::size_t Feed::append_frame(Scene& scene, FrameMaker& maker, std::int64_t tick_due_us,
                               std::string& out) {
  const proto::Tick tick = scene.tick();
  maker.plan.choose(scene, view(scene), budget_.left(tick), maker.counters);
  const bool with_calendar = !last_frame_at_ || scene.clock_set_tick() > last_calendar_at_ ||
                             tick - last_calendar_at_ >= kCalendarTicks;
  if (maker.plan.empty() && !with_calendar && tick - *last_frame_at_ < kHeartbeatTicks) return 0;

  const std::size_t start = out.size();
  maker.writer.append(scene, view(scene), maker.plan, {tick_due_us / 1000, with_calendar},
                      maker.counters, out);
  const std::size_t frame_bytes = out.size() - start;
  budget_.spend(static_cast<std::int64_t>(frame_bytes), tick);
  last_frame_at_ = tick;
  if (with_calendar) last_calendar_at_ = tick;
  return frame_bytes;
}

}  // namespace townsfolk::stream
