#include "server/net/security/web_access.h"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>

#include <algorithm>

namespace townsfolk::net {
namespace {

std::string lower_case(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

std::string_view authority_of(std::string_view origin) {
  const std::size_t mark = origin.find("://");
  return mark == std::string_view::npos ? std::string_view() : origin.substr(mark + 3);
}

bool names_this_machine(std::string_view authority) {
  const std::size_t name_end = authority.starts_with('[') ? authority.find(']') : 0;
  const std::string name = lower_case(authority.substr(0, authority.find(':', name_end)));
  in_addr address{};
  if (inet_pton(AF_INET, name.c_str(), &address) == 1) return name.starts_with("127.");
  return name == "localhost" || name == "[::1]";
}

}  // namespace

WebAccess judge_visitor(const WebVisitor& visitor, std::span<const std::string> allowed_origins) {
  const bool local =
      visitor.from_loopback && !visitor.forwarded && names_this_machine(visitor.host);
  if (!visitor.origin) return local ? WebAccess::kTrusted : WebAccess::kPlayer;

  const std::string origin = lower_case(*visitor.origin);
  const std::string_view page = authority_of(origin);
  const bool own_page = !page.empty() && page == lower_case(visitor.host);
  if (own_page && local) return WebAccess::kTrusted;
  // This stops DNS rebinding: a request from loopback whose page and Host have a foreign name is
  // refused, unless a proxy or a certificate vouches for that name.
  const bool vouched = !visitor.from_loopback || visitor.forwarded || origin.starts_with("https:");
  const bool may_play = (own_page && vouched) || names_this_machine(page) ||
                        std::ranges::find(allowed_origins, origin) != allowed_origins.end();
  return may_play ? WebAccess::kPlayer : WebAccess::kRefused;
}

std::optional<std::string> parse_origin(std::string_view text) {
  // A page that was loaded from a file sends one of these two, which name no host.
  if (std::string whole = lower_case(text); whole == "file://" || whole == "null") return whole;
  if (text.ends_with('/')) text.remove_suffix(1);
  const std::string_view authority = authority_of(text);
  if (authority.empty() || authority.find_first_of("/?#@* ") != std::string_view::npos) {
    return std::nullopt;
  }
  const std::string origin = lower_case(text);
  const std::string_view usual_port = origin.starts_with("https:") ? ":443" : ":80";
  return origin.substr(0, origin.size() - (origin.ends_with(usual_port) ? usual_port.size() : 0));
}

}  // namespace townsfolk::net
