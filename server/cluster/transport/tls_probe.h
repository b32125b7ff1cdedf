#pragma once

#include <optional>
#include <string>

namespace townsfolk::cluster {

// After a failed connection, looks for a TLS feature that the server needs and libnats 3.4 lacks:
// handshake_first, allow_non_tls or SNI. Gives the cause and its remedy. It connects to the URL's
// host at most three times, waits a second for each step, and sends no credentials.
std::optional<std::string> find_tls_obstacle(const std::string& url, bool wants_tls);

}  // namespace townsfolk::cluster
