#include "server/net/security/token.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/strip.h>
#include <fmt/core.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <jwt/jwt.hpp>

namespace townsfolk::net {
namespace {

using Claims = nlohmann::json;

// Indexed by proto::Role.
constexpr std::array<std::string_view, 3> kRoleClaims = {"spectator", "player", "director"};
// The clock of a token's issuer may run this far ahead of ours.
constexpr double kNotBeforeLeewayS = 60;
// Ten years. It also catches an `exp` in milliseconds, which would never come.
constexpr double kValidForMaxS = 10 * 366 * 86'400.0;
// 32 bytes, in base64url.
constexpr std::size_t kHs256SignatureLetters = 43;

std::optional<std::string> find_shape_fault(std::string_view token) {
  if (token.size() > kTokenBytesMax) {
    return fmt::format("the token has {} bytes, and may have at most {}: leave out some claims",
                       token.size(), kTokenBytesMax);
  }
  if (std::ranges::count(token, '.') != 2) {
    return "the token is not a signed JWT, which has three parts with dots between them";
  }
  const auto allowed = [](unsigned char letter) {
    return absl::ascii_isalnum(letter) || letter == '-' || letter == '_' || letter == '.';
  };
  if (std::ranges::all_of(token, allowed)) return std::nullopt;
  return "the token has a character that is not base64url: send it with no `Bearer`, space, line "
         "end, quote or `=` padding";
}

// The JWT library is not used here: it would parse untrusted JSON first, and its comparison is not
// constant-time.
bool is_signed_with(std::string_view token, const std::string& key) {
  const std::size_t dot = token.rfind('.');
  const auto [mac, error] = jwt::HMACSign<jwt::algo::HS256>::sign(key, token.substr(0, dot));
  std::string expected = jwt::base64_encode(mac.data(), mac.size());
  expected.resize(jwt::base64_uri_encode(expected.data(), expected.size()));
  const std::string_view given = token.substr(dot + 1);
  return !error && given.size() == expected.size() &&
         CRYPTO_memcmp(given.data(), expected.data(), given.size()) == 0;
}

std::optional<std::string> find_signature_fault(std::string_view token, const Keys& keys) {
  if (token.size() - token.rfind('.') - 1 != kHs256SignatureLetters) {
    return "the token is not signed with HS256, or is cut short: sign it so, and send all of it";
  }
  if (std::ranges::any_of(keys, [token](const auto& key) { return is_signed_with(token, key); })) {
    return std::nullopt;
  }
  return "the token is not signed with a key of this server, or was altered: sign it with the "
         "key's characters as they stand";
}

// Decodes the header or the claims. The JWT library's own decoder refuses every `typ` but "JWT".
Claims decode_part(std::string_view part) {
  std::string text;
  if (!absl::WebSafeBase64Unescape({part.data(), part.size()}, &text)) return nullptr;
  return Claims::parse(text, nullptr, /*allow_exceptions=*/false);
}

// Returns JSON null if the claim is absent.
const Claims& claim_named(const Claims& claims, const char* name) {
  static const Claims absent;
  const auto found = claims.find(name);
  return found == claims.end() ? absent : *found;
}

// Returns NaN, which fails every range check, if the claim is not a number.
double number_claim(const Claims& claims, const char* name, double otherwise) {
  const Claims& claim = claim_named(claims, name);
  if (claim.is_null()) return otherwise;
  return claim.is_number() ? claim.get<double>() : std::nan("");
}

// Returns an empty string if the value is not text.
std::string lower_case_text(const Claims& value) {
  return value.is_string() ? absl::AsciiStrToLower(value.get<std::string>()) : "";
}

std::optional<std::string> find_header_fault(const Claims& header) {
  if (!header.is_object()) return "the token's header is not a JSON object";
  if (lower_case_text(claim_named(header, "alg")) != "hs256") {
    return "the token's `alg` must be HS256";
  }
  if (header.contains("crit")) {
    return "the token's header has `crit`, and this server knows no extension: leave it out";
  }
  if (!header.contains("typ")) return std::nullopt;
  // Another type marks a token for another purpose, such as a refresh. RFC 9068 defines at+jwt.
  const std::string media_type = lower_case_text(claim_named(header, "typ"));
  const absl::string_view type = absl::StripPrefix(media_type, "application/");
  if (type == "jwt" || type == "at+jwt") return std::nullopt;
  return "the token's `typ` must be JWT or at+jwt, or absent";
}

TokenFault bad_claim(std::string_view name, std::string_view rule) {
  return {Refusal::kTokenClaims, fmt::format("the token's `{}` must be {}", name, rule)};
}

std::variant<proto::Grant, TokenFault> read_grant(const Claims& claims, double now_s) {
  const double left_s = number_claim(claims, "exp", std::nan("")) - now_s;
  if (left_s <= 0)
    return TokenFault{Refusal::kTokenExpired, "the token has expired: get a new one"};
  if (!(left_s <= kValidForMaxS))
    return bad_claim("exp", "given, in Unix seconds, within ten years");
  const double early_s = number_claim(claims, "nbf", 0) - now_s;
  if (!(early_s <= kValidForMaxS)) return bad_claim("nbf", "in Unix seconds, and past");
  if (early_s > kNotBeforeLeewayS) {
    return TokenFault{Refusal::kTokenClaims,
                      "the token's `nbf` has not come yet: wait, or check the clocks of the minter "
                      "and the server"};
  }
  const Claims& audience = claim_named(claims, "aud");
  // One string is iterated as a list of one.
  const bool for_us = !audience.is_object() &&
                      std::find(audience.begin(), audience.end(), "townsfolk") != audience.end();
  if (!audience.is_null() && !for_us) {
    return bad_claim("aud", "\"townsfolk\", or absent");
  }

  const Claims& role_name = claim_named(claims, "role");
  const auto role = parse_role(role_name.is_string() ? role_name.get<std::string>() : "");
  if (!role) return bad_claim("role", "player, spectator or director");
  const double avatar = number_claim(claims, "avatar", proto::kNoAvatar);
  const bool whole = avatar >= 1 && avatar <= kTokenAvatarMax && avatar == std::floor(avatar);
  if (!whole && !claim_named(claims, "avatar").is_null()) {
    return bad_claim("avatar", fmt::format("a whole number from 1 to {}", kTokenAvatarMax));
  }
  const double range_m = number_claim(claims, "range", proto::kViewRangeMaxM);
  if (!(range_m >= 1 && range_m <= proto::kViewRangeMaxM)) {
    return bad_claim("range", fmt::format("from 1 to {} metres", proto::kViewRangeMaxM));
  }
  const Claims& subject = claim_named(claims, "sub");
  const std::string subject_text = subject.is_string() ? subject.get<std::string>() : "";
  if ((!subject.is_null() && !subject.is_string()) || subject_text.size() > kSubjectBytesMax) {
    return bad_claim("sub", fmt::format("text of at most {} bytes", kSubjectBytesMax));
  }
  return proto::Grant{.role = *role,
                      .avatar = static_cast<proto::AvatarId>(avatar),
                      .view_range_max_m = static_cast<float>(range_m),
                      .subject = subject_text,
                      .valid_for_s = static_cast<std::int64_t>(std::ceil(left_s))};
}

}  // namespace

std::optional<proto::Role> parse_role(std::string_view name) {
  const auto* const found = std::ranges::find(kRoleClaims, name);
  if (found == kRoleClaims.end()) return std::nullopt;
  return static_cast<proto::Role>(found - kRoleClaims.begin());
}

std::string mint_token(const proto::Grant& grant, std::string_view key, std::int64_t now_s) {
  jwt::jwt_object token{jwt::params::algorithm(jwt::algorithm::HS256), jwt::params::secret(key)};
  token.add_claim("role", std::string(kRoleClaims[static_cast<std::size_t>(grant.role)]));
  token.add_claim("iat", now_s);
  token.add_claim("exp", now_s + grant.valid_for_s.value_or(0));
  if (grant.avatar != proto::kNoAvatar) token.add_claim("avatar", grant.avatar);
  if (grant.view_range_max_m != proto::kViewRangeMaxM) {
    token.add_claim("range", grant.view_range_max_m);
  }
  if (!grant.subject.empty()) token.add_claim("sub", grant.subject);
  return token.signature();
}

std::variant<proto::Grant, TokenFault> verify_token(std::string_view token, const Keys& keys,
                                                    std::int64_t now_s) {
  if (const auto fault = find_shape_fault(token))
    return TokenFault{Refusal::kTokenMalformed, *fault};
  if (const auto fault = find_signature_fault(token, keys)) {
    return TokenFault{Refusal::kTokenSignature, *fault};
  }
  const std::size_t dot = token.find('.');
  if (const auto fault = find_header_fault(decode_part(token.substr(0, dot)))) {
    return TokenFault{Refusal::kTokenMalformed, *fault};
  }
  const Claims claims = decode_part(token.substr(dot + 1, token.rfind('.') - dot - 1));
  if (!claims.is_object()) {
    return TokenFault{Refusal::kTokenMalformed, "the token's claims are not a JSON object"};
  }
  return read_grant(claims, static_cast<double>(now_s));
}

}  // namespace townsfolk::net
