#pragma once

#include <absl/status/statusor.h>
#include <nats/nats.h>

#include <memory>
#include <string>

#include "server/cluster/transport/nats_options.h"

// Only this folder's sources may include this file, because it needs the library's header.
namespace townsfolk::cluster {

// Reads the certificates and credentials, and opens a natsConnection. Only the error kUnavailable
// is worth another attempt.
absl::StatusOr<std::shared_ptr<void>> dial_nats(const NatsOptions& options);

inline natsConnection* as_connection(const std::shared_ptr<void>& handle) {
  return static_cast<natsConnection*>(handle.get());
}

// Returns the library's description of this thread's last failure, which had that status.
std::string last_nats_error(natsStatus status);

}  // namespace townsfolk::cluster
