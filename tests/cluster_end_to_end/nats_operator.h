#pragma once

#include <string>

namespace townsfolk::bench {

// What `nsc` would make: a fresh operator, with an account that may use JetStream and one user.
struct NatsOperator {
  // The text for nats-server's configuration file.
  std::string configuration;
  // The text of the user's .creds file.
  std::string credentials;
};

NatsOperator make_nats_operator();

}  // namespace townsfolk::bench
