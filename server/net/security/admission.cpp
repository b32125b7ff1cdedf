#include "server/net/security/admission.h"

#include "server/net/security/token.h"

namespace townsfolk::net {

absl::StatusOr<proto::Grant> Admission::admit(std::string_view token, bool local,
                                              std::int64_t now_s, Refusals& refusals) const {
  if (keys.empty()) return proto::Grant{local ? proto::Role::kDirector : proto::Role::kPlayer};
  if (token.empty()) {
    if (open) return proto::Grant{proto::Role::kPlayer};
    refusals.count(Refusal::kTokenMissing);
    return absl::UnauthenticatedError("this server needs a token: `townsfolk token` mints one");
  }
  const auto verdict = verify_token(token, keys, now_s);
  const auto* fault = std::get_if<TokenFault>(&verdict);
  if (fault == nullptr) return std::get<proto::Grant>(verdict);
  refusals.count(fault->reason);
  return fault->reason == Refusal::kTokenExpired ? absl::DeadlineExceededError(fault->detail)
                                                 : absl::UnauthenticatedError(fault->detail);
}

std::optional<std::string> Admission::why_no_metrics(std::string_view token, bool local,
                                                     std::int64_t now_s) const {
  if (local || public_metrics) return std::nullopt;
  if (keys.empty()) return "this server has no key to check a token with";
  if (token.empty()) return "the request has no token";
  const auto verdict = verify_token(token, keys, now_s);
  if (const auto* fault = std::get_if<TokenFault>(&verdict)) return fault->detail;
  if (std::get<proto::Grant>(verdict).role == proto::Role::kPlayer)
    return "the token is a player's";
  return std::nullopt;
}

}  // namespace townsfolk::net
