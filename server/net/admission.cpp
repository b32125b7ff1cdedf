#include "server/net/admission.h"

#include "server/net/token.h"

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

bool Admission::may_read_metrics(std::string_view token, bool local, std::int64_t now_s) const {
  if (local || public_metrics) return true;
  const auto verdict = verify_token(token, keys, now_s);
  const auto* grant = std::get_if<proto::Grant>(&verdict);
  return grant != nullptr && grant->role != proto::Role::kPlayer;
}

}  // namespace townsfolk::net
