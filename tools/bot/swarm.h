#pragma once

#include <absl/status/statusor.h>

#include <functional>

#include "server/net/address/address.h"
#include "server/net/security/tls.h"
#include "tools/bot/player.h"

namespace townsfolk::bot {

struct SwarmOptions {
  net::Address server;
  std::uint32_t clients = 1;
  double duration_s = 1;
  PlayerOptions player;
  // Called every few seconds, if set.
  std::function<void(double elapsed_s, const Tally&)> progress;
  // Null for plain TCP.
  net::TlsContext::Pointer tls;
};

// Connects the players and walks them until the time is up, none is left, or SIGINT or
// SIGTERM comes. Fails only if it cannot begin; what goes wrong after that is in the tally.
absl::StatusOr<Tally> run_swarm(const SwarmOptions& options);

}  // namespace townsfolk::bot
