#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <tuple>

#include "proto/grant.h"

namespace townsfolk::proto {

// Who gave a command: a resume key, and the role, avatar and subject of its connection.
using CallerKey = std::tuple<std::uint64_t, Role, AvatarId, std::string>;

// The record of an answered command. It identifies a retry, even after a restart.
struct Receipt {
  std::uint32_t request_id = 0;
  std::uint64_t fingerprint = 0;
  // With its length prefix.
  std::string answer;
};

// One caller's latest receipts, oldest first.
struct Receipts {
  std::deque<Receipt> latest;
  std::optional<std::uint32_t> forgotten_through;
};

}  // namespace townsfolk::proto
