#include "server/cluster/transport/codec.h"

#include <fmt/core.h>

#include "server/cluster/config/clock.h"
#include "server/sim/town/district.h"

namespace townsfolk::cluster {

StateStream open_message(std::string_view bytes, int newest_format) {
  const int format = bytes.empty() ? 0 : static_cast<unsigned char>(bytes.front());
  if (format < 1 || format > newest_format) {
    throw DamagedState(
        fmt::format("it is in format {}, and this Townsfolk reads 1 to {}", format, newest_format));
  }
  return {std::as_bytes(std::span(bytes)).subspan(1), static_cast<std::uint32_t>(format)};
}

void serialize_cluster_tick(proto::Tick& tick, StateStream& stream) {
  stream.field_within(tick, 0, kClusterTickMax, "a tick");
}

void serialize_clock_us(std::int64_t& clock_us, StateStream& stream) {
  stream.field_within(clock_us, 0, kClusterTickMax * Clock::kUsPerTick, "the clock");
}

void serialize_district(std::uint32_t& district, StateStream& stream) {
  stream.field_below(district, sim::kDistrictsMax, "a district");
}

}  // namespace townsfolk::cluster
