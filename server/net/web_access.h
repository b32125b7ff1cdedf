#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace townsfolk::net {

// One who asks for a WebSocket. A browser lets any page do so, from the user's own machine, and
// says in Origin which page it is. Other programs send no Origin.
struct WebVisitor {
  bool from_loopback = false;
  std::string_view host;
  std::optional<std::string_view> origin;
  // A proxy has said that it speaks for another.
  bool forwarded = false;
};

enum class WebAccess : std::uint8_t { kRefused, kPlayer, kTrusted };

// `allowed_origins` may play, as may pages of this machine. Only the viewer itself, under a name
// that cannot be pointed elsewhere, is trusted.
WebAccess judge_visitor(const WebVisitor& visitor, std::span<const std::string> allowed_origins);

// `scheme://host[:port]`, `file://` or `null`, as a browser sends it. Nothing if the text is not an
// origin.
std::optional<std::string> parse_origin(std::string_view text);

}  // namespace townsfolk::net
