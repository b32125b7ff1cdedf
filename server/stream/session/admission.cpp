#include "server/stream/session/admission.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/stream/permissions.h"
#include "server/stream/replies.h"
#include "townsfolk/v1/client.pb.h"

namespace townsfolk::stream {
namespace {

absl::StatusOr<proto::Grant> grant_for(const Options& options, std::string_view token, bool local) {
  if (options.admit) return options.admit(token, local);
  return proto::Grant{local ? proto::Role::kDirector : proto::Role::kPlayer};
}

std::optional<std::int64_t> expiry_of(const proto::Grant& grant, std::int64_t now_us) {
  // About a century, so that the sum in microseconds cannot overflow.
  constexpr std::int64_t kValidForMaxS = 3'200'000'000;
  if (!grant.valid_for_s) return std::nullopt;
  return now_us + std::min(*grant.valid_for_s, kValidForMaxS) * 1'000'000;
}

}  // namespace

std::variant<Admission, proto::Closing> admit(const Options& options, const v1::Hello& hello,
                                              bool local, std::int64_t now_us) {
  if (hello.protocol_version() != proto::kProtocolVersion) {
    return proto::Closing{proto::CloseReason::kWrongVersion,
                          fmt::format("this server speaks version {} of the protocol, and not {}",
                                      proto::kProtocolVersion, hello.protocol_version())};
  }
  absl::StatusOr<proto::Grant> grant = grant_for(options, hello.token(), local);
  if (!grant.ok()) {
    const bool expired = grant.status().code() == absl::StatusCode::kDeadlineExceeded;
    return proto::Closing{
        expired ? proto::CloseReason::kTokenExpired : proto::CloseReason::kBadToken,
        std::string(grant.status().message())};
  }
  proto::Role role = grant->role;
  if (hello.role() != v1::CLIENT_ROLE_UNSPECIFIED) {
    if (hello.role() < 0 || hello.role() > wire_role(role)) {
      const proto::Role wanted =
          hello.role() == v1::CLIENT_ROLE_PLAYER ? proto::Role::kPlayer : proto::Role::kDirector;
      return proto::Closing{proto::CloseReason::kNotAllowed,
                            fmt::format("this connection may be at most a {}: ask for that, or {}",
                                        name_of(role), how_to_become(wanted))};
    }
    role = static_cast<proto::Role>(hello.role() - v1::CLIENT_ROLE_SPECTATOR);
  }
  const bool spectator = hello.spectator() || role == proto::Role::kSpectator;
  if (spectator && role == proto::Role::kPlayer) role = proto::Role::kSpectator;
  // A spectator can jump to any place. The holder of a player's token must not gain that.
  if (grant->role == proto::Role::kPlayer && grant->valid_for_s) role = proto::Role::kPlayer;
  grant->role = role;
  grant->view_range_max_m = std::min(grant->view_range_max_m, proto::kViewRangeMaxM);
  if (role == proto::Role::kSpectator) grant->avatar = proto::kNoAvatar;
  return Admission{*grant, spectator, expiry_of(*grant, now_us)};
}

Verdict renew(Admission& admission, const Options& options, std::string_view token, bool local,
              std::int64_t now_us) {
  const absl::StatusOr<proto::Grant> fresh = grant_for(options, token, local);
  if (!fresh.ok()) {
    return Refusal{Refusal::Reason::kNotAllowed, std::string(fresh.status().message())};
  }
  const proto::Grant& held = admission.grant;
  const bool same_avatar = fresh->avatar == held.avatar || held.role == proto::Role::kSpectator;
  if (fresh->subject != held.subject || !same_avatar || fresh->role < held.role ||
      fresh->view_range_max_m < held.view_range_max_m) {
    return Refusal{Refusal::Reason::kNotAllowed,
                   "that token is for another subject or avatar, or allows less than this "
                   "connection has: connect again with it"};
  }
  admission.expires_at_us = expiry_of(*fresh, now_us);
  return std::nullopt;
}

}  // namespace townsfolk::stream
