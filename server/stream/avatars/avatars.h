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

// Who may move each avatar: the director that placed it last, or else its own connection.
class Avatars {
 public:
  // The connection whose own avatar it is.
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
  // Keeps the footprint for a while, so that connecting again is no quicker than running.
  void let_go(proto::AvatarId avatar, std::optional<Footprint> footprint, proto::Tick now);
  std::optional<Footprint> footprint_of(proto::AvatarId avatar) const;

  // These two change nothing if they refuse.
  Verdict place(const v1::PlaceAvatars& request, const Placer& placer, const aoi::Bounds& bounds,
                proto::Tick now);
  Verdict remove(const v1::RemoveAvatars& request);

  // For an avatar that a director places through another stream. One who is connected here comes
  // first.
  void follow(const proto::PlaceAvatar& report, proto::Tick now);
  void unfollow(proto::AvatarId avatar);
  bool is_followed(proto::AvatarId avatar) const;
  // Those that tokens have chosen, and whose clients are connected.
  std::vector<proto::AvatarId> chosen_and_held() const;

  // Differs each time that directors add an avatar, and is 0 while none owns it.
  std::uint64_t spell_of(proto::AvatarId avatar) const {
    const auto found = directed_.find(avatar);
    return found == directed_.end() ? 0 : found->second.spell;
  }
  bool is_directed(proto::AvatarId avatar) const { return directed_.contains(avatar); }
  std::uint64_t removals() const { return last_spell_ - directed_.size(); }
  std::size_t directed_count() const { return directed_.size(); }

  void director_left(CallerId director, proto::Tick now) { left_at_[director] = now; }
  void director_came(CallerId director) { left_at_.erase(director); }
  // Halts those that have not been placed lately, and removes those whose director is long gone.
  void advance(proto::Tick now);

 private:
  struct Directed {
    proto::PlaceAvatar last;
    CallerId owner = 0;
    proto::Tick placed_at = 0;
    std::uint64_t spell = 0;
  };

  Verdict read_rows(const v1::PlaceAvatars& request, const Placer& placer,
                    const aoi::Bounds& bounds);
  void direct(const proto::PlaceAvatar& report, CallerId director, proto::Tick now);
  void drop(proto::AvatarId avatar);

  CommandSink give_command_;
  proto::AvatarId last_guest_ = 0;
  absl::flat_hash_map<proto::AvatarId, Holder> holders_;
  absl::flat_hash_map<proto::AvatarId, Directed> directed_;
  // Each with the tick at which its connection ended.
  absl::flat_hash_map<proto::AvatarId, std::pair<Footprint, proto::Tick>> footprints_;
  absl::flat_hash_map<CallerId, proto::Tick> left_at_;
  std::uint64_t last_spell_ = 0;
  proto::Tick next_round_at_ = 0;
  std::vector<proto::PlaceAvatar> rows_;
};

// For an id that no director's avatar has.
Refusal no_such_avatar(proto::AvatarId avatar);

}  // namespace townsfolk::stream
