#pragma once

#include <nats/nats.h>

#include <cstdint>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include "server/cluster/transport/nats.h"

// Only this folder's sources may include this file, because it needs the libraries' headers. Each
// function may throw Unavailable.
namespace townsfolk::cluster {

inline constexpr std::int64_t kJetStreamWaitMs = 2'000;

// Returns the natsConnection. Throws Unavailable if it is not connected.
std::shared_ptr<void> live_connection(const Nats& nats);
// Whether the connected nats-server is older than 2.10.
bool is_older_than_2_10(const Nats& nats);
[[noreturn]] void fail_with_status(natsStatus result);

// The answer to a request to $JS.API. Such requests are for operations that the library lacks, or
// whose fields it would lose.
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
