#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "aoi/types.h"
#include "proto/commands.h"
#include "server/stream/avatars/move_limiter.h"
#include "server/stream/refusal.h"
#include "server/stream/session/callers.h"

namespace townsfolk::v1 {
class PlaceAvatars;
class RemoveAvatars;
}  // namespace townsfolk::v1

namespace townsfolk::stream {

using CommandSink = std::function<void(const proto::Command&)>;

// Knows who may move each avatar: the director that placed it last, or else its own connection.
class Avatars {
 public:
  // The connection that has an avatar as its own.
  struct Holder {
    ClientId client = 0;
    bool unseen = false;
  };
  struct Placer {
    CallerId director = 0;
    float view_range_max_m = 0;
  };

  explicit Avatars(CommandSink give_command) : give_command_(std::move(give_command)) {}

  proto::AvatarId next_guest_id(proto::AvatarId first, std::uint32_t count);
  std::optional<ClientId> holder_of(proto::AvatarId avatar) const;
  void hold(proto::AvatarId avatar, Holder holder) { holders_[avatar] = holder; }
  // Keeps the last position for a while, so that a player cannot move faster by reconnecting.
  void release(proto::AvatarId avatar, std::optional<LastPosition> last_position, proto::Tick now);
  std::optional<LastPosition> last_position_of(proto::AvatarId avatar) const;

  // Changes nothing if it refuses the request.
  Verdict place(const v1::PlaceAvatars& request, const Placer& placer, const aoi::Bounds& bounds,
                proto::Tick now);
  // Changes nothing if it refuses the request.
  Verdict remove(const v1::RemoveAvatars& request);

  // For an avatar that a director places through another stream. A director that is connected to
  // this stream has priority.
  void follow(const proto::PlaceAvatar& report, proto::Tick now);
  void unfollow(proto::AvatarId avatar);
  bool is_followed(proto::AvatarId avatar) const;
  // The avatars whose ids come from tokens, and whose clients are connected.
  std::vector<proto::AvatarId> chosen_and_held() const;

  // A number that differs each time that a director adds the avatar. 0 while no director owns it.
  std::uint64_t generation_of(proto::AvatarId avatar) const {
    const auto found = directed_.find(avatar);
    return found == directed_.end() ? 0 : found->second.generation;
  }
  bool is_directed(proto::AvatarId avatar) const { return directed_.contains(avatar); }
  std::uint64_t removals() const { return last_generation_ - directed_.size(); }
  std::size_t directed_count() const { return directed_.size(); }

  void director_left(CallerId director, proto::Tick now) { left_at_[director] = now; }
  void director_came(CallerId director) { left_at_.erase(director); }
  // Halts each avatar not placed for kCoastTicks, and removes each whose director has been gone for
  // kOrphanTicks.
  void advance(proto::Tick now);

 private:
  struct Directed {
    proto::PlaceAvatar last;
    CallerId owner = 0;
    proto::Tick placed_at = 0;
    std::uint64_t generation = 0;
  };

  Verdict read_rows(const v1::PlaceAvatars& request, const Placer& placer,
                    const aoi::Bounds& bounds);
  void direct(const proto::PlaceAvatar& report, CallerId director, proto::Tick now);
  void drop(proto::AvatarId avatar);

  CommandSink give_command_;
  proto::AvatarId last_guest_ = 0;
  absl::flat_hash_map<proto::AvatarId, Holder> holders_;
  absl::flat_hash_map<proto::AvatarId, Directed> directed_;
  // Each position comes with the tick at which its connection ended.
  absl::flat_hash_map<proto::AvatarId, std::pair<LastPosition, proto::Tick>> last_positions_;
  absl::flat_hash_map<CallerId, proto::Tick> left_at_;
  std::uint64_t last_generation_ = 0;
  proto::Tick next_round_at_ = 0;
  std::vector<proto::PlaceAvatar> rows_;
};

// The refusal for an id that no director's avatar has.
Refusal no_such_avatar(proto::AvatarId avatar);

}  // namespace townsfolk::stream
