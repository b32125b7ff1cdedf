// Tokens, and the other short texts that a stranger or an operator gives the network's code.
#include <absl/strings/escaping.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <algorithm>
#include <array>

#include "proto/protocol.h"
#include "server/net/address/address.h"
#include "server/net/security/token.h"
#include "server/net/security/web_access.h"
#include "tests/fuzz/targets/parts.h"

namespace townsfolk::fuzz {
namespace {

constexpr std::string_view kSigningKey = "0123456789abcdef0123456789abcdef";
constexpr std::int64_t kNowS = 1'000'000;

// The first line is the header, and the rest the claims.
std::string signed_token(std::string_view text) {
  const std::size_t cut = std::min(text.find('\n'), text.size());
  const std::string body = absl::WebSafeBase64Escape(std::string(text.substr(0, cut))) + "." +
                           absl::WebSafeBase64Escape(std::string(text.substr(cut)));
  std::array<unsigned char, 32> mac{};
  HMAC(EVP_sha256(), kSigningKey.data(), kSigningKey.size(),
       reinterpret_cast<const unsigned char*>(body.data()), body.size(), mac.data(), nullptr);
  return body + "." + absl::WebSafeBase64Escape(std::string(mac.begin(), mac.end()));
}

bool is_granted(std::string_view token) {
  const auto verdict = net::verify_token(token, {std::string(kSigningKey)}, kNowS);
  const auto* grant = std::get_if<proto::Grant>(&verdict);
  promise(grant == nullptr ||
              (grant->valid_for_s > 0 && grant->avatar <= net::kTokenAvatarMax &&
               grant->view_range_max_m >= 1 && grant->view_range_max_m <= proto::kViewRangeMaxM),
          "a grant is within its limits");
  return grant != nullptr;
}

bool run_tokens(std::string_view text) {
  net::judge_visitor({.from_loopback = true, .host = text, .origin = text}, {});
  const std::array accepted = {is_granted(text), is_granted(signed_token(text)),
                               net::parse_keys(text, "keys").ok(), net::parse_address(text).ok(),
                               net::parse_origin(text).has_value()};
  return std::ranges::count(accepted, true) > 0;
}

std::vector<std::string> token_seeds() {
  const std::string header_and_claims =
      R"({"alg":"HS256","typ":"JWT"})"
      "\n"
      R"({"role":"player","exp":1003600,"nbf":5,"aud":["townsfolk"],"avatar":7,"range":30.5,)"
      R"("sub":"ana"})";
  return {net::mint_token({proto::Role::kPlayer, 7, 30, "ana", 3600}, kSigningKey, kNowS),
          header_and_claims, "# keys\n" + std::string(kSigningKey) + "\r\n", "[::1]:7400",
          "https://game.example:8443"};
}

}  // namespace

Target tokens_target() { return {"tokens", true, run_tokens, token_seeds}; }

}  // namespace townsfolk::fuzz
