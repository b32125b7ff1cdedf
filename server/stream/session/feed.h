#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "server/stream/flow.h"
#include "server/stream/session/shared.h"

namespace townsfolk::stream {

// The frames of one view, within its byte budget, whether they go to a client or through a relay.
class Feed {
 public:
  // Starts afresh. The first frame is of a later tick than this, so the view will have been filled.
  void open(Scene& scene, proto::AvatarId avatar, float range_max_m);
  void close(Scene& scene);
  // The scene that it was open in has gone.
  void abandon() { view_ = kNone; }
  bool is_open() const { return view_ != kNone; }
  View& view(Scene& scene) const { return scene.view(view_); }

  // As a client asked for it: 0 is the default, and the limits apply.
  void set_budget(std::uint32_t bytes_per_second, proto::Tick now);
  std::uint32_t bytes_per_second() const { return bytes_per_second_; }
  Allowance& budget() { return budget_; }

  // True once in each Shared::ticks_per_frame.
  bool take_turn(const Shared& shared) {
    const proto::Tick now = shared.tick();
    if (now < next_turn_at_) return false;
    // Views take turns by their ids, which spreads the work evenly over the ticks.
    next_turn_at_ = now + shared.ticks_per_frame - (now + view_) % shared.ticks_per_frame;
    return true;
  }
  void prefetch(Scene& scene) const {
    if (is_open() && scene.tick() >= next_turn_at_) view(scene).prefetch();
  }
  // Gives the bytes that it added: none if there is nothing to say. The view must be placed.
  std::size_t append_frame(Shared& shared, std::int64_t tick_due_us, std::string& out);

 private:
  ViewId view_ = kNone;
  std::uint32_t bytes_per_second_ = 0;
  Allowance budget_;
  proto::Tick next_turn_at_ = 0;
  std::optional<proto::Tick> last_frame_at_;
  proto::Tick last_calendar_at_ = 0;
};

}  // namespace townsfolk::stream
