#pragma once

#include <nats/nats.h>

#include <cstdint>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include "server/cluster/transport/nats.h"

// Only for this folder's sources, as it needs the libraries' headers. Each may throw Unavailable.
namespace townsfolk::cluster {

inline constexpr std::int64_t kJetStreamWaitMs = 2'000;

// The natsConnection, if it is connected.
std::shared_ptr<void> live_connection(const Nats& nats);
// Of the nats-server that it is connected to.
bool is_older_than_2_10(const Nats& nats);
[[noreturn]] void fail_with_status(natsStatus result);

// A request to $JS.API.`operation`, for what the library has no call for, or would lose fields of.
struct ApiAnswer {
  nlohmann::json body;
  // A jsErrCode, or 0.
  int error = 0;
  std::string description;

  // Throws Unavailable if there is an error.
  const nlohmann::json& value() const;
};
// A null `request` sends nothing.
ApiAnswer ask_jetstream(const Nats& nats, const std::string& operation,
                        const nlohmann::json& request = {});

}  // namespace townsfolk::cluster
