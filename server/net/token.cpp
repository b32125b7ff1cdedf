#include "server/net/token.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <jwt/jwt.hpp>

namespace townsfolk::net {
namespace {

using Claims = nlohmann::json;

// By proto::Role.
constexpr std::array<std::string_view, 3> kRoleClaims = {"spectator", "player", "director"};
// A minter's clock may run this far ahead of ours.
constexpr double kNotBeforeLeewayS = 60;
// Ten years. It also catches an `exp` in milliseconds, which would never come.
constexpr double kValidForMaxS = 10 * 366 * 86'400.0;

bool has_token_shape(std::string_view token) {
  const auto allowed = [](unsigned char letter) {
    return absl::ascii_isalnum(letter) || letter == '-' || letter == '_' || letter == '.';
  };
  return token.size() <= kTokenBytesMax && std::ranges::count(token, '.') == 2 &&
         std::ranges::all_of(token, allowed);
}

// The library would parse a stranger's JSON first, and compare in a time that depends on the text.
bool is_signed_with(std::string_view token, const std::string& key) {
  const std::size_t dot = token.rfind('.');
  const auto [mac, error] = jwt::HMACSign<jwt::algo::HS256>::sign(key, token.substr(0, dot));
  std::string expected = jwt::base64_encode(mac.data(), mac.size());
  expected.resize(jwt::base64_uri_encode(expected.data(), expected.size()));
  const std::string_view given = token.substr(dot + 1);
  return !error && given.size() == expected.size() &&
         CRYPTO_memcmp(given.data(), expected.data(), given.size()) == 0;
}

std::optional<Claims> decode_claims(std::string_view token) {
  try {
    const jwt::jwt_object decoded =
        jwt::decode(token, jwt::params::algorithms({"HS256"}), jwt::params::verify(false));
    const Claims& claims = decoded.payload().create_json_obj();
    const bool understood = decoded.header().algo() == jwt::algorithm::HS256 &&
                            !decoded.header().create_json_obj().contains("crit");
    if (understood && claims.is_object()) return std::make_optional<Claims>(claims);
    return std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

// Null where it is absent.
const Claims& claim_named(const Claims& claims, const char* name) {
  static const Claims absent;
  const auto found = claims.find(name);
  return found == claims.end() ? absent : *found;
}

// NaN, which is in no range, for what is not a number.
double number_claim(const Claims& claims, const char* name, double otherwise) {
  const Claims& claim = claim_named(claims, name);
  if (claim.is_null()) return otherwise;
  return claim.is_number() ? claim.get<double>() : std::nan("");
}

TokenFault bad_claim(std::string_view name, std::string_view rule) {
  return {Refusal::kTokenClaims, fmt::format("the token's `{}` must be {}", name, rule)};
}

std::variant<proto::Grant, TokenFault> read_grant(const Claims& claims, double now_s) {
  const double left_s = number_claim(claims, "exp", std::nan("")) - now_s;
  if (left_s <= 0)
    return TokenFault{Refusal::kTokenExpired, "the token has expired: get a new one"};
  if (!(left_s <= kValidForMaxS)) return bad_claim("exp", "in Unix seconds, within ten years");
  if (!(number_claim(claims, "nbf", 0) <= now_s + kNotBeforeLeewayS)) {
    return bad_claim("nbf", "in Unix seconds, and past");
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
  if (!has_token_shape(token)) {
    return TokenFault{Refusal::kTokenMalformed,
                      fmt::format("the token is not a JWT of at most {} bytes", kTokenBytesMax)};
  }
  if (std::ranges::none_of(keys, [token](const auto& key) { return is_signed_with(token, key); })) {
    return TokenFault{Refusal::kTokenSignature,
                      "the token is not signed, by HS256, with a key of this server"};
  }
  const std::optional<Claims> claims = decode_claims(token);
  if (!claims) {
    return TokenFault{Refusal::kTokenMalformed,
                      "the token is signed, but is not a JWT whose `alg` is HS256"};
  }
  return read_grant(*claims, static_cast<double>(now_s));
}

}  // namespace townsfolk::net
