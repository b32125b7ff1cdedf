#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <vector>

#include "server/net/security/credentials.h"
#include "tools/cli/framework/command.h"

namespace townsfolk::cli {

// The options of every command that is a server's client: its token, and TLS.
struct ConnectArguments {
  std::optional<std::string> token_file;
  bool tls = false;
  std::optional<std::string> tls_ca;

  // The options point into this object.
  std::vector<Option> options();
  // Reads the files, or the environment. An error names the option.
  absl::StatusOr<net::Credentials> credentials() const;
};

}  // namespace townsfolk::cli
