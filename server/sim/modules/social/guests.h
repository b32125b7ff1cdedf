#pragma once

#include <absl/status/statusor.h>

#include <map>

#include "server/sim/modules/social/service.h"

namespace townsfolk::sim {

// The players who stand in a line, use a place or sit on a seat. The game moves their avatars, so a
// player keeps its turn or its seat only while it stays near.
class Guests {
 public:
  Guests(const Services& services, Lines& lines, Scenes& scenes, Service& service);

 private:
  struct Use {
    // Saves hold these numbers.
    enum class Kind : std::uint8_t { kInLine, kHasTurn, kSeated };
    Kind kind = Kind::kInLine;
    PlaceId place = world::kNoPlace;
    std::uint32_t seat = 0;
    // Since when it is the first of its line, or has its turn.
    std::optional<proto::Tick> first_since;
  };

  absl::StatusOr<PlaceId> find_place(const std::string& name) const;
  absl::Status join_queue(proto::AvatarId avatar, const std::string& name);
  absl::Status take_seat(proto::AvatarId avatar, const std::string& name,
                         std::optional<std::uint32_t> wanted);
  absl::Status leave_place(proto::AvatarId avatar, const std::string& name);
  proto::Outcome answer(proto::AvatarId avatar, const absl::Status& status);
  // Where the avatar should be, and the way that it should face.
  std::pair<glm::vec3, glm::vec2> pose_of(proto::AvatarId avatar, const Use& use);
  float away_m(proto::AvatarId avatar, glm::vec3 point) const;
  void note_seat(proto::AvatarId avatar, const Use& use, std::string_view event);
  void leave(proto::AvatarId avatar, bool was_served = false);
  // Gives false if the player has lost its turn or its seat.
  bool review(proto::AvatarId avatar, Use& use);
  void save(saved::Guests& out, SnapshotWriter& writer) const;
  void load(const saved::Guests& in, const SnapshotReader& reader);

  Town& town_;
  Reservations& reservations_;
  Seats& seats_;
  Activities& activities_;
  Lines& lines_;
  Scenes& scenes_;
  Service& service_;
  std::map<proto::AvatarId, Use> uses_;
};

}  // namespace townsfolk::sim
