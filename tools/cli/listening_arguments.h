#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/app/server.h"
#include "tools/cli/command.h"

namespace townsfolk::cli {

// What `serve` and `gateway` share: their ports, who may use them, and the log.
struct ListeningArguments {
  std::vector<Option> address_options();
  std::vector<Option> other_options();
  // These give what is wrong, for bad_usage(). The first comes before anything is logged.
  std::optional<std::string> start_log() const;
  std::optional<std::string> read(app::ServeOptions& options) const;

  std::string listen{net::kDefaultGameAddress};
  std::string http{net::kDefaultHttpAddress};
  std::string allowed_origins;
  std::string log_format = "text";
  double player_speed_m_s = stream::kPlayerSpeedDefaultMS;
  std::optional<std::string> key_file;
  std::optional<std::string> tls_certificate;
  std::optional<std::string> tls_key;
  bool open = false;
  bool public_metrics = false;
  net::AddressLimits limits;
};

}  // namespace townsfolk::cli
