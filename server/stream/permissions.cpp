#include "server/stream/permissions.h"

#include <fmt/core.h>

#include <array>

#include "proto/order_rules.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::stream {
namespace {

constexpr Permission kAnyonesQuestion{proto::Role::kSpectator, false};
constexpr Permission kDirectorsQuestion{proto::Role::kDirector, false};
constexpr Permission kDirectorsCommand{proto::Role::kDirector, true};

}  // namespace

std::optional<Permission> permission_for(const v1::Request& request) {
  // The switch has no default, so a new kind does not compile until it is given a role.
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
      if (const proto::OrderRule* rule = proto::find_order_rule(request.order())) {
        return Permission{rule->role, rule->is_command};
      }
      break;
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
