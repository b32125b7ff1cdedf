#include "server/sim/modules/director/stages.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "server/sim/module/order_checks.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {

Stages::Stages(Town& town, Shows& shows, OrderHandlers& orders) : town_(town), shows_(shows) {
  for (PlaceId place = 0; place < town.world.places.size(); ++place) {
    if (town.world.kind_of(place).event) stages_.push_back(place);
  }
  orders.add("set_place_event", [this](const proto::Order& order) {
    return outcome_of(set_place_event(order.message->set_place_event()));
  });
  orders.add("perform", [this](const proto::Order& order) {
    return outcome_of(perform(order.message->perform()));
  });
  town.hooks.decide.connect([this] {
    end_performances_if([this](PlaceId stage, proto::AvatarId id) { return has_left(stage, id); });
  });
}

absl::Status Stages::set_place_event(const v1::SetPlaceEvent& order) {
  const world::World& world = town_.world;
  const std::optional<PlaceId> stage = town_.index.place(order.place());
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
    shows_.set_guest(proto::kNoAvatar, *stage, true);
  } else {
    shows_.call_off(*stage);
  }
  return absl::OkStatus();
}

absl::Status Stages::perform(const v1::Perform& order) {
  const auto avatar = player_avatar(town_, order.avatar_id());
  if (!avatar.ok()) return avatar.status();
  const auto is_own = [&](PlaceId, proto::AvatarId id) { return id == order.avatar_id(); };
  if (!order.performing()) {
    end_performances_if(is_own);
    return absl::OkStatus();
  }
  const auto off_m = [&](PlaceId stage) {
    return off_stage_m(town_.world, stage, (*avatar)->position);
  };
  const auto stage = std::ranges::min_element(stages_, {}, off_m);
  if (stage == stages_.end()) {
    return absl::FailedPreconditionError("this world has no stage; give a place an 'event'");
  }
  if (off_m(*stage) > 0) {
    return absl::FailedPreconditionError(
        fmt::format("the avatar is on no stage; the nearest, {}, is {:.1f} m away",
                    world::quote(town_.world.places[*stage].name), off_m(*stage)));
  }
  end_performances_if(is_own);
  shows_.set_guest(order.avatar_id(), *stage, true);
  return absl::OkStatus();
}

void Stages::end_performances_if(const std::function<bool(PlaceId, proto::AvatarId)>& ends) {
  std::vector<std::pair<PlaceId, proto::AvatarId>> ended;
  for (const auto& [stage, id] : shows_.guests()) {
    if (id != proto::kNoAvatar && ends(stage, id)) ended.emplace_back(stage, id);
  }
  for (const auto& [stage, id] : ended) shows_.set_guest(id, stage, false);
}

bool Stages::has_left(PlaceId stage, proto::AvatarId id) const {
  const auto avatar = town_.avatars.find(id);
  return avatar == town_.avatars.end() ||
         off_stage_m(town_.world, stage, avatar->second.position) > kStageSlackM;
}

}  // namespace townsfolk::sim
