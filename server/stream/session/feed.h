#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "server/stream/session/flow_control.h"
#include "server/stream/session/shared_state.h"

namespace townsfolk::stream {

// Makes the frames of one view within its byte budget, for a client or for a relay.
class Feed {
 public:
  // Opens a new, empty view. The first frame comes in a later tick, after the view has been filled.
  void open(Scene& scene, proto::AvatarId avatar, float range_max_m);
  void close(Scene& scene);
  // Forgets the view without closing it, because its scene has been destroyed.
  void abandon() { view_ = kNone; }
  bool is_open() const { return view_ != kNone; }
  ViewId view_id() const { return view_; }
  View& view(Scene& scene) const { return scene.view(view_); }

  // Takes the rate that a client asked for, and clamps it to the limits. 0 selects the default.
  void set_budget(std::uint32_t bytes_per_second, proto::Tick now);
  std::uint32_t bytes_per_second() const { return bytes_per_second_; }
  TickBucket& budget() { return budget_; }

  // True once in each SharedState::ticks_per_frame.
  bool take_turn(const SharedState& shared) {
    const proto::Tick now = shared.tick();
    if (now < next_turn_at_) return false;
    // Groups of views take turns, which spreads many clients' work over the ticks. Few clients
    // share one turn, so that the views need no refresh in the other ticks.
    const proto::Tick group = view_ / kViewsPerTurn;
    next_turn_at_ = now + shared.ticks_per_frame - (now + group) % shared.ticks_per_frame;
    return true;
  }
  void prefetch(Scene& scene) const {
    if (is_open() && scene.tick() >= next_turn_at_) ViewNews::prefetch(view(scene));
  }
  // Returns the number of bytes added, which is 0 if there is nothing to send. The view must be
  // placed.
  std::size_t append_frame(Scene& scene, FrameMaker& maker, std::int64_t tick_due_us,
                           std::string& out);

 private:
  static constexpr ViewId kViewsPerTurn = 1024;

  ViewId view_ = kNone;
  std::uint32_t bytes_per_second_ = 0;
  TickBucket budget_;
  proto::Tick next_turn_at_ = 0;
  std::optional<proto::Tick> last_frame_at_;
  proto::Tick last_calendar_at_ = 0;
};

}  // namespace townsfolk::stream
