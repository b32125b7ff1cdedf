#include "server/stream/frames/sampler.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "proto/framing.h"
#include "server/stream/limits.h"
#include "server/stream/replies.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::stream {
namespace {

// A row takes at most 26 bytes.
constexpr int kRowsPerPart = 2'000;
constexpr float kSampleApronM = 1;

float reach_of(const View& view) { return view.range_m + proto::kViewMarginM + kSampleApronM; }

// Writes a sample as several messages, and sends each as soon as it is full.
class SampleParts {
 public:
  SampleParts(const View& view, proto::Tick tick, std::string& out)
      : view_(view), tick_(tick), out_(out) {}

  v1::Sample& with_room() {
    v1::Sample& part = *message_.mutable_sample();
    if (part.npc_ids_size() + part.waiting_npc_ids_size() == kRowsPerPart) send(false);
    return part;
  }

  void send(bool last) {
    v1::Sample& part = *message_.mutable_sample();
    part.set_tick(tick_);
    write_point(view_.centre, *part.mutable_view_centre());
    part.set_view_range_m(view_.range_m);
    part.set_last_part(last);
    proto::append_framed(message_, out_);
    part.Clear();
  }

 private:
  const View& view_;
  proto::Tick tick_;
  std::string& out_;
  v1::ServerMessage message_;
};

void write_true_npc(const proto::TrueNpc& npc, v1::Sample& part) {
  const glm::ivec3 position_cm = proto::to_cm(npc.position);
  part.add_npc_ids(npc.npc);
  part.add_x_cm(position_cm.x);
  part.add_y_cm(position_cm.y);
  part.add_z_cm(position_cm.z);
  part.add_activities(npc.activity);
  part.add_animations(npc.animation);
}

}  // namespace

Sampler::Sampler(const proto::Truth& truth, const proto::TruthScope& scope, proto::Tick tick,
                 const aoi::Bounds& bounds)
    : truth_(truth),
      scope_(scope),
      tick_(tick),
      grid_(bounds),
      first_in_cell_(grid_.size(), kNone),
      next_in_cell_(truth.size()) {
  for (std::uint32_t index = 0; index < truth.size(); ++index) {
    next_in_cell_[index] =
        std::exchange(first_in_cell_[grid_.cell_of(truth[index].position)], index);
  }
}

proto::Square Sampler::square_to_ask_for(const View& view, int misses) {
  constexpr std::array kRoomM{kJumpM, 8 * kJumpM, 64'000.0F};
  return {{view.centre.x, view.centre.z},
          reach_of(view) + kRoomM[std::min<std::size_t>(misses, kRoomM.size() - 1)]};
}

bool Sampler::covers(const View& view) const {
  return scope_.empty() || std::ranges::any_of(scope_, [&](const proto::Square& square) {
           const float offset_m = std::max(std::abs(view.centre.x - square.centre.x),
                                           std::abs(view.centre.z - square.centre.y));
           return offset_m + reach_of(view) <= square.reach_m;
         });
}

void Sampler::append(const View& view, std::string& out) const {
  SampleParts parts(view, tick_, out);
  const float reach_m = reach_of(view);
  grid_.for_each(grid_.around(view.centre, reach_m), [&](Cell cell) {
    for (std::uint32_t index = first_in_cell_[cell]; index != kNone; index = next_in_cell_[index]) {
      const glm::vec3 offset = truth_[index].position - view.centre;
      if (std::abs(offset.x) > reach_m || std::abs(offset.z) > reach_m) continue;
      write_true_npc(truth_[index], parts.with_room());
    }
  });
  for (const std::vector<Pending>* held : {&view.held_leaves, &view.held_back}) {
    for (const Pending& pending : *held) {
      if (pending.npc != kNone && pending.ticks_waited(tick_) <= proto::kTicksPerSecond) {
        parts.with_room().add_waiting_npc_ids(pending.npc);
      }
    }
  }
  parts.send(true);
}

}  // namespace townsfolk::stream
