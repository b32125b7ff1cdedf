#pragma once

#include <absl/status/status.h>

#include <functional>
#include <string_view>

#include "server/net/address/address.h"
#include "server/net/security/tls.h"

namespace townsfolk::net {

// Connects, writes `bytes`, and passes the reply to `take` until that returns true. It blocks for
// at most 10 s, and then gives kDeadlineExceeded. It is meant for commands that send one request.
// `tls` is null for plain TCP.
absl::Status exchange(const Address& server, const TlsContext* tls, std::string_view bytes,
                      const std::function<bool(std::string_view)>& take);

}  // namespace townsfolk::net
