#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace townsfolk::net {

// A request for a WebSocket. A browser lets any page make one from the user's own machine, and
// names that page in Origin. Other programs send no Origin.
struct WebVisitor {
  bool from_loopback = false;
  std::string_view host;
  std::optional<std::string_view> origin;
  // The request has a header that a proxy adds.
  bool forwarded = false;
};

enum class WebAccess : std::uint8_t { kRefused, kPlayer, kTrusted };

// Pages of `allowed_origins` and of this machine may play. Only the viewer itself is trusted, and
// only under a name that DNS cannot point elsewhere.
WebAccess judge_visitor(const WebVisitor& visitor, std::span<const std::string> allowed_origins);

// Parses `scheme://host[:port]`, `file://` or `null` into the form that a browser sends. Returns
// nothing if the text is not an origin.
std::optional<std::string> parse_origin(std::string_view text);

}  // namespace townsfolk::net
