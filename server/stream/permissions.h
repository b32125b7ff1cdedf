#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "proto/grant.h"

namespace townsfolk::v1 {
class Request;
}

namespace townsfolk::stream {

struct Permission {
  proto::Role least_role = proto::Role::kDirector;
  // True if the request changes something, so that a retry must not be carried out again.
  bool is_command = true;
};

// Returns nothing for a kind that this server does not know.
std::optional<Permission> permission_for(const v1::Request& request);

std::string_view name_of(proto::Role role);
// The remedy for a connection that has a lesser role.
std::string how_to_become(proto::Role role);

}  // namespace townsfolk::stream
