#include "server/sim/entity/alarms.h"

#include <bit>

#include "server/sim/entity/chunks.h"

namespace townsfolk::sim {

void Alarms::bring_forward(proto::Tick ticks) {
  for (proto::Tick& due : due_) due -= due == kOff ? 0 : ticks;
  for (proto::Tick& due : block_due_) due -= due == kOff ? 0 : ticks;
}

void Alarms::take_due(proto::Tick now, std::vector<Slot>& woken) {
  woken.clear();
  // The due blocks are far apart in memory, so they are listed first and then prefetched.
  due_blocks_.resize(block_due_.size());
  std::size_t count = 0;
  for (std::uint32_t block = 0; block < block_due_.size(); ++block) {
    due_blocks_[count] = block;
    count += block_due_[block] <= now ? 1 : 0;
  }
  const auto alarms_of = [&](std::size_t block) {
    const std::size_t first = block * kBlockNpcs;
    return std::span(due_).subspan(first, std::min<std::size_t>(kBlockNpcs, due_.size() - first));
  };
  const auto fetch = [&](std::uint32_t block) {
    constexpr std::size_t kAlarmsPerLine = 64 / sizeof(proto::Tick);
    const std::span<const proto::Tick> alarms = alarms_of(block);
    for (std::size_t i = 0; i < alarms.size(); i += kAlarmsPerLine) aoi::prefetch(&alarms[i]);
  };
  for_each_fetched<std::uint32_t>(std::span(due_blocks_).first(count), fetch, [&](auto block) {
    const std::span<proto::Tick> alarms = alarms_of(block);
    proto::Tick earliest = kOff;
    std::uint32_t due = 0;
    // This is branch-free, because it is unpredictable which alarms are due.
    for (std::size_t i = 0; i < alarms.size(); ++i) {
      const bool is_due = alarms[i] <= now;
      due |= std::uint32_t{is_due} << i;
      earliest = std::min(earliest, is_due ? kOff : alarms[i]);
    }
    block_due_[block] = earliest;
    for (; due != 0; due &= due - 1) {
      alarms[std::countr_zero(due)] = kOff;
      woken.emplace_back(block * kBlockNpcs + std::countr_zero(due));
    }
  });
}

}  // namespace townsfolk::sim
