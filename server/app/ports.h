#pragma once

#include <absl/status/status.h>

#include <functional>
#include <optional>
#include <string>

#include "server/app/security.h"
#include "server/app/server.h"
#include "server/app/throttle.h"
#include "server/net/network.h"

namespace townsfolk::app {

// A server's two ports, their security, and the pages of the HTTP port.
class Ports {
 public:
  // Called on the network thread.
  struct Calls {
    // Returns why the server is not ready, or nothing if it is.
    std::function<std::optional<std::string>()> why_not_ready;
    // Returns the page of metrics, or nothing while the town loads.
    std::function<std::optional<std::string>()> metrics;
  };

  Ports(const ServeOptions& options, Calls calls);

  // Binds nothing unless the secrets can be read and both addresses are safe to listen on.
  absl::Status listen();
  // Reads the key file and the certificate again. Only the network thread may call it.
  void reload_secrets(bool even_if_unchanged);

  net::Network& network() { return network_; }
  Security& security() { return security_; }
  const std::string& viewer_url() const { return viewer_url_; }

 private:
  void start_security();
  net::HttpResponse answer(const net::HttpQuery& query);

  const ServeOptions& options_;
  Calls calls_;
  Security security_;
  Throttle refusal_warnings_{1'000'000};
  std::string viewer_url_;
  net::Network network_;
};

}  // namespace townsfolk::app
