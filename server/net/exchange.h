#pragma once

#include <absl/status/status.h>

#include <functional>
#include <string_view>

#include "server/net/address.h"
#include "server/net/tls.h"

namespace townsfolk::net {

// Connects, writes `bytes`, and gives `take` what comes until it returns true. It blocks, for 10 s
// at most: this is for commands that ask a server one thing. `tls` is null for plain TCP.
absl::Status exchange(const Address& server, const TlsContext* tls, std::string_view bytes,
                      const std::function<bool(std::string_view)>& take);

}  // namespace townsfolk::net
