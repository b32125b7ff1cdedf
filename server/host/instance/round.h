#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "server/host/pacing/pacer.h"
#include "server/host/runtime/environment.h"
#include "server/store/records/entry.h"
#include "townsfolk/v1/request.pb.h"

// A round is one tick of the stream. In a round, a town runs one tick at its normal pace, several
// when it is sped up, and none when it is paused.
namespace townsfolk::host {

using store::Pace;

// The ticks that a cluster's clock asks a district to reach by the end of a round.
struct TickTarget {
  proto::Tick stream_tick = 0;
  proto::Tick town_tick = 0;
};

struct RoundInput {
  // When the caller began to work on this round. The thread's load is measured from then.
  std::int64_t started_us = 0;
  Pacer::Start schedule{};
  // Set if a client waits for a sample of the true state.
  std::optional<proto::TruthScope> truth_wanted;
  // Without a target, the town runs at its own pace.
  std::optional<TickTarget> target;
};

// The answer to a request or an order.
struct Reply {
  // The number that the request or the order was submitted with.
  std::uint64_t ticket = 0;
  v1::Answer answer;
};

struct RoundOutput {
  // One batch for each tick that ran, or one batch if none did. All have the stream's tick number,
  // and the last has the round's commands.
  std::vector<proto::Changes> changes;
  // One entry for each tick that ran.
  std::vector<TickTimes> ticks;
  std::vector<Reply> replies;
  std::optional<proto::Truth> truth;
  proto::TruthScope truth_scope;
  // The counters at the end of the round. Never null.
  std::shared_ptr<const sim::Counters> counters;
  Pace pace;
  // When the round was due.
  std::int64_t due_us = 0;
};

}  // namespace townsfolk::host
