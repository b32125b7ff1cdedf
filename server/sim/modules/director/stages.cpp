#include "server/sim/modules/director/stages.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "server/sim/activity/shows.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {

Stages::Stages(const Services& services, PlaceNames& names) : services_(services), names_(names) {
  const world::World& world = services.town.world;
  for (PlaceId place = 0; place < world.places.size(); ++place) {
    if (world.kind_of(place).event) stages_.push_back(place);
  }
}

void Stages::inherit(const Stages& previous) {
  const auto same_stage = [&](PlaceId former) {
    const auto place = names_.place(previous.services_.town.world.places[former].name);
    return place && services_.town.world.kind_of(*place).event ? place : std::nullopt;
  };
  for (const PlaceId former : previous.opened_) {
    if (const std::optional<PlaceId> stage = same_stage(former)) begin(proto::kNoAvatar, *stage);
  }
  for (const auto& [avatar, former] : previous.performing_) {
    if (const std::optional<PlaceId> stage = same_stage(former)) begin(avatar, *stage);
  }
}

void Stages::begin(proto::AvatarId avatar, PlaceId stage) {
  if (avatar == proto::kNoAvatar) {
    opened_.insert(stage);
  } else {
    performing_[avatar] = stage;
  }
  services_.shows.set_guest(avatar, stage, true);
}

void Stages::end(proto::AvatarId avatar) {
  if (const auto entry = performing_.extract(avatar)) {
    services_.shows.set_guest(avatar, entry.mapped(), false);
  }
}

absl::Status Stages::handle(const v1::SetPlaceEvent& order) {
  const world::World& world = services_.town.world;
  const std::optional<PlaceId> stage = names_.place(order.place());
  if (!stage) {
    std::vector<std::string_view> known;
    known.reserve(stages_.size());
    for (const PlaceId each : stages_) known.push_back(world.places[each].name);
    return unknown_name("place with an event called", order.place(), std::move(known));
  }
  if (!world.kind_of(*stage).event) {
    return absl::InvalidArgumentError(fmt::format(
        "{} has no event; give it an 'event' in the world file", world::quote(order.place())));
  }
  if (order.open()) {
    begin(proto::kNoAvatar, *stage);
  } else {
    opened_.erase(*stage);
    absl::erase_if(performing_, [&](const auto& entry) { return entry.second == *stage; });
    services_.shows.call_off(*stage);
  }
  return absl::OkStatus();
}

absl::Status Stages::handle(const v1::Perform& order) {
  const auto avatar = player_avatar(services_.town, order.avatar_id());
  if (!avatar.ok()) return avatar.status();
  if (!order.performing()) {
    end(order.avatar_id());
    return absl::OkStatus();
  }
  const auto off_m = [&](PlaceId stage) {
    return off_stage_m(services_.town.world, stage, (*avatar)->position);
  };
  const auto stage = std::ranges::min_element(stages_, {}, off_m);
  if (stage == stages_.end()) {
    return absl::FailedPreconditionError("this world has no stage; give a place an 'event'");
  }
  if (off_m(*stage) > 0) {
    return absl::FailedPreconditionError(
        fmt::format("the avatar is on no stage; the nearest, {}, is {:.1f} m away",
                    world::quote(services_.town.world.places[*stage].name), off_m(*stage)));
  }
  end(order.avatar_id());
  begin(order.avatar_id(), *stage);
  return absl::OkStatus();
}

void Stages::watch_players() {
  std::vector<proto::AvatarId> gone;
  for (const auto& [id, stage] : performing_) {
    const auto avatar = services_.town.avatars.find(id);
    if (avatar == services_.town.avatars.end() ||
        off_stage_m(services_.town.world, stage, avatar->second.position) > kStageSlackM) {
      gone.push_back(id);
    }
  }
  for (const proto::AvatarId id : gone) end(id);
}

void Stages::serialize(StateStream& stream) {
  stream.fields(opened_, performing_);
  for (const PlaceId stage : opened_) {
    stream.require(std::ranges::binary_search(stages_, stage), "a stage that the game opened");
  }
  for (const auto& [avatar, stage] : performing_) {
    stream.require(std::ranges::binary_search(stages_, stage), "a player's stage");
  }
}

}  // namespace townsfolk::sim
