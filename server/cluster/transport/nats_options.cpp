#include "server/cluster/transport/nats_options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "server/net/address/address.h"

namespace townsfolk::cluster {
namespace {

constexpr std::size_t kUrlsMax = 32;

std::string percent_decoded(const std::string& text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool escaped = text[at] == '%' && at + 2 < text.size() &&
                         absl::ascii_isxdigit(text[at + 1]) && absl::ascii_isxdigit(text[at + 2]);
    decoded += escaped ? absl::HexStringToBytes(text.substr(at + 1, 2)) : text.substr(at, 1);
    if (escaped) at += 2;
  }
  return decoded;
}

bool add_url(std::string url, NatsAddress& address) {
  absl::StripAsciiWhitespace(&url);
  if (const std::size_t end = url.find("://"); end != std::string::npos) {
    const std::string scheme = absl::AsciiStrToLower(url.substr(0, end));
    if (scheme != "nats" && scheme != "tls") return false;
    address.tls |= scheme == "tls";
    url.erase(0, end + 3);
  }
  if (const std::size_t end = url.rfind('@'); end != std::string::npos) {
    const std::size_t colon = std::min(url.find(':'), end);
    address.user = percent_decoded(url.substr(0, colon));
    if (colon < end) address.password = percent_decoded(url.substr(colon + 1, end - colon - 1));
    url.erase(0, end + 1);
  }
  if (url.ends_with('/')) url.pop_back();
  if (url.empty() || url.find_first_of("/ ") != std::string::npos) return false;
  if (url.ends_with(']') || url.find(':') == std::string::npos) url += ":4222";
  address.urls.push_back("nats://" + url);
  return net::parse_address(url).ok();
}

}  // namespace

absl::StatusOr<NatsAddress> parse_nats_urls(std::string_view text) {
  NatsAddress address;
  const std::vector<std::string> urls = absl::StrSplit(std::string(text), ',');
  if (urls.size() <= kUrlsMax &&
      std::ranges::all_of(urls, [&](const std::string& url) { return add_url(url, address); })) {
    return address;
  }
  return absl::InvalidArgumentError(
      "give up to 32 URLs between commas, each like nats://HOST:4222 or "
      "tls://USER:PASSWORD@HOST:4222, with %2C for a comma in a password");
}

// Hides all from the first scheme to the last @, so that a password with a comma is hidden too.
std::string without_secrets(std::string_view urls) {
  const std::size_t end = urls.rfind('@');
  if (end == std::string_view::npos) return std::string(urls);
  const std::size_t scheme = urls.find("://");
  const std::size_t start = scheme < end ? scheme + 3 : 0;
  return std::string(urls.substr(0, start)) + "(hidden)" + std::string(urls.substr(end));
}

}  // namespace townsfolk::cluster
