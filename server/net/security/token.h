#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "proto/grant.h"
#include "server/net/security/keys.h"
#include "server/net/security/refusals.h"

// JSON Web Tokens, signed with HS256. docs/security.md gives the claims. Times are Unix seconds.
namespace townsfolk::net {

inline constexpr std::size_t kTokenBytesMax = 2'048;
inline constexpr std::size_t kSubjectBytesMax = 128;
inline constexpr proto::AvatarId kTokenAvatarMax = 0x7FFF'FFFF;

std::optional<proto::Role> parse_role(std::string_view name);

// The grant's subject must be UTF-8, and it must say how long it is valid.
std::string mint_token(const proto::Grant& grant, std::string_view key, std::int64_t now_s);

struct TokenFault {
  Refusal reason;
  // The reason for the client and the log. It quotes nothing of the token.
  std::string detail;
};

std::variant<proto::Grant, TokenFault> verify_token(std::string_view token, const Keys& keys,
                                                    std::int64_t now_s);

}  // namespace townsfolk::net
