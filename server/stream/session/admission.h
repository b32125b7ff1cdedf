#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "server/stream/stream.h"

namespace townsfolk::v1 {
class Hello;
}

// Decides what a connection may do, from its Hello and its tokens.
namespace townsfolk::stream {

struct Admission {
  proto::Grant grant;
  // True if nobody sees, greets or avoids the connection's own avatar.
  bool spectator = false;
  // When the token expires. Not set if there is no token.
  std::optional<std::int64_t> expires_at_us;
};

// `local` is passed on to Options::admit. Returns a Closing if the client is refused.
std::variant<Admission, proto::Closing> admit(const Options& options, const v1::Hello& hello,
                                              bool local, std::int64_t now_us);

// Takes the expiry of a new token. Changes nothing if it refuses the token.
Verdict renew(Admission& admission, const Options& options, std::string_view token, bool local,
              std::int64_t now_us);

}  // namespace townsfolk::stream
