#include "server/app/overload.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "server/app/log.h"

namespace townsfolk::app {
namespace {

using Detail = proto::SetDetail::Level;

static_assert(static_cast<int>(Detail::kNone) == Governor::kLevelMax);
static_assert((Governor::kLevelMax + 1) * stream::kTicksPerFrame == stream::kTicksPerFrameMax);

void log_overload_change(const OverloadReport& before, const OverloadReport& now) {
  constexpr std::array<std::string_view, 4> kDetailNames = {"as usual", "only in view",
                                                            "only near players", "off"};
  if (now.tick.detail == before.tick.detail && now.ticks_per_frame == before.ticks_per_frame)
    return;
  const std::string text = fmt::format(
      "the tick is {:.0f}% busy and the stream {:.0f}%, so detail is {}, with {:.3g} frames a "
      "second",
      100 * now.tick.strain.load, 100 * now.stream.load,
      kDetailNames.at(static_cast<std::size_t>(now.tick.detail)),
      static_cast<double>(proto::kTicksPerSecond) / now.ticks_per_frame);
  if (now.tick.detail > before.tick.detail || now.ticks_per_frame > before.ticks_per_frame) {
    log_warning("overloaded: " + text);
  } else {
    log_info("recovering: " + text);
  }
}

}  // namespace

void DetailShedder::add_command(Detail present, std::vector<proto::Command>& commands) const {
  const Detail wanted = may_shed_ ? static_cast<Detail>(governor_.strain().level) : Detail::kUsual;
  if (wanted != present) commands.emplace_back(proto::SetDetail{wanted});
}

TickStrain DetailShedder::note_tick(std::int64_t busy_us, Detail present) {
  governor_.observe(busy_us);
  return {governor_.strain(), present};
}

const OverloadReport& FrameShedder::note_pass(std::int64_t busy_us, std::size_t ticks,
                                              const TickStrain& tick) {
  for (std::size_t count = 0; count < ticks; ++count) {
    governor_.observe(busy_us / static_cast<std::int64_t>(ticks));
  }
  // No player can see the first level of detail go, so the frames wait for the second.
  const int level = std::max(governor_.strain().level, tick.strain.level - 1);
  const OverloadReport now{tick, governor_.strain(), (level + 1) * stream::kTicksPerFrame};
  log_overload_change(std::exchange(report_, now), now);
  return report_;
}

}  // namespace townsfolk::app
