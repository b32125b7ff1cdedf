#include "server/stream/permissions.h"

#include <fmt/core.h>

#include <array>

#include "townsfolk/v1/request.pb.h"

// Neither switch has a default, so a new kind does not compile until it is given a role.
namespace townsfolk::stream {
namespace {

constexpr Permission kAnyonesQuestion{proto::Role::kSpectator, false};
constexpr Permission kPlayersCommand{proto::Role::kPlayer, true};
constexpr Permission kDirectorsQuestion{proto::Role::kDirector, false};
constexpr Permission kDirectorsCommand{proto::Role::kDirector, true};

std::optional<Permission> permission_for_order(const v1::Order& order) {
  switch (order.kind_case()) {
    case v1::Order::kInteract:
    case v1::Order::kPerform:
      return kPlayersCommand;
    case v1::Order::kFindNpcs:
      return kDirectorsQuestion;
    case v1::Order::kSpawnNpc:
    case v1::Order::kRemoveNpc:
    case v1::Order::kSetAttributes:
    case v1::Order::kSetSchedule:
    case v1::Order::kSetGoal:
    case v1::Order::kEmitStimulus:
    case v1::Order::kSetPlaceEvent:
    case v1::Order::kBlockGround:
    case v1::Order::kUnblockGround:
    case v1::Order::kHoldNpc:
    case v1::Order::kMoveHeldNpc:
    case v1::Order::kAnimateHeldNpc:
    case v1::Order::kReleaseNpc:
    case v1::Order::kSetCreatureGoal:
    case v1::Order::kChangeFood:
      return kDirectorsCommand;
    case v1::Order::KIND_NOT_SET:
      break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Permission> permission_for(const v1::Request& request) {
  switch (request.kind_case()) {
    case v1::Request::kOutline:
    case v1::Request::kDensity:
    case v1::Request::kRenew:
      return kAnyonesQuestion;
    case v1::Request::kStatus:
    case v1::Request::kExplain:
    case v1::Request::kCensus:
      return kDirectorsQuestion;
    case v1::Request::kSetPace:
    case v1::Request::kStep:
    case v1::Request::kSetClock:
    case v1::Request::kPlaceAvatars:
    case v1::Request::kRemoveAvatars:
    case v1::Request::kSetViews:
    case v1::Request::kReload:
      return kDirectorsCommand;
    case v1::Request::kOrder:
      return permission_for_order(request.order());
    case v1::Request::KIND_NOT_SET:
      break;
  }
  return std::nullopt;
}

std::string_view name_of(proto::Role role) {
  constexpr std::array<std::string_view, 3> kRoleNames = {"spectator", "player", "director"};
  return kRoleNames[static_cast<std::size_t>(role)];
}

std::string how_to_become(proto::Role role) {
  if (role != proto::Role::kDirector) return fmt::format("show a {}'s token", name_of(role));
  return "show a director's token. If the server has no key, give it one with --key-file, or "
         "connect from its own machine as the user that it runs as";
}

}  // namespace townsfolk::stream
