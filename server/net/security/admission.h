#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "proto/grant.h"
#include "server/net/security/keys.h"
#include "server/net/security/refusals.h"

namespace townsfolk::net {

// Decides each client's role, as in the first table of docs/security.md. Times are Unix seconds.
struct Admission {
  // `local` is as for GameLink::join().
  // An expired token's error is `DeadlineExceeded`. No error quotes the token.
  absl::StatusOr<proto::Grant> admit(std::string_view token, bool local, std::int64_t now_s,
                                     Refusals& refusals) const;
  // Returns why the request may not read the metrics, or nothing if it may. Here `local` means any
  // user of this machine.
  std::optional<std::string> why_no_metrics(std::string_view token, bool local,
                                            std::int64_t now_s) const;

  Keys keys;
  bool open = false;
  bool public_metrics = false;
};

}  // namespace townsfolk::net
