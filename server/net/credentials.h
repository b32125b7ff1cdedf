#pragma once

#include <string>

#include "server/net/tls.h"

namespace townsfolk::net {

// What a client brings to a server.
struct Credentials {
  // Empty for none.
  std::string token;
  // Null for plain TCP.
  TlsContext::Pointer tls;
};

}  // namespace townsfolk::net
