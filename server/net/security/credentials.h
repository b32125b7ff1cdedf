#pragma once

#include <string>

#include "server/net/security/tls.h"

namespace townsfolk::net {

// What a client needs to be admitted by a server.
struct Credentials {
  // Empty if there is no token.
  std::string token;
  // Null for plain TCP.
  TlsContext::Pointer tls;
};

}  // namespace townsfolk::net
