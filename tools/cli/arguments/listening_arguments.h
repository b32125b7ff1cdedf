#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/app/server.h"
#include "tools/cli/framework/command.h"

namespace townsfolk::cli {

// What `serve` and `gateway` share: their ports, who may use them, and the log.
struct ListeningArguments {
  std::vector<Option> address_options();
  std::vector<Option> other_options();
  // Sets the log's format, so call it before anything is logged. Returns any usage error.
  std::optional<std::string> start_log() const;
  // Fills in the options. Returns any usage error.
  std::optional<std::string> read(app::ServeOptions& options) const;

  std::string listen{net::kDefaultGameAddress};
  std::string http{net::kDefaultHttpAddress};
  std::string allowed_origins;
  std::string log_format = "text";
  double player_speed_m_s = stream::kPlayerSpeedDefaultMS;
  std::int64_t stream_threads = 0;
  std::optional<std::string> key_file;
  std::optional<std::string> tls_certificate;
  std::optional<std::string> tls_key;
  bool open = false;
  bool public_metrics = false;
  net::AddressLimits limits;
};

}  // namespace townsfolk::cli
