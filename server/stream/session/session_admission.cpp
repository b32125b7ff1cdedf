// How a Session comes by its role and its avatar, and is welcomed.
#include <fmt/core.h>

#include <algorithm>

#include "server/stream/permissions.h"
#include "server/stream/replies.h"
#include "server/stream/session/session.h"
#include "townsfolk/v1/client.pb.h"

namespace townsfolk::stream {
namespace {

constexpr std::int64_t kSecondUs = 1'000'000;
// A century, in which microseconds do not overflow.
constexpr std::int64_t kValidForMaxS = 3'200'000'000;

absl::StatusOr<proto::Grant> grant_for(const Options& options, std::string_view token, bool local) {
  if (options.admit) return options.admit(token, local);
  return proto::Grant{local ? proto::Role::kDirector : proto::Role::kPlayer};
}

}  // namespace

Session::Outcome Session::handle_hello(const v1::Hello& hello) {
  if (hello.protocol_version() != proto::kProtocolVersion) {
    return proto::Closing{proto::CloseReason::kWrongVersion,
                          fmt::format("this server speaks version {} of the protocol, and not {}",
                                      proto::kProtocolVersion, hello.protocol_version())};
  }
  if (Outcome closing = take_role(hello)) return closing;
  replace_older(hello.resume_key());
  set_expiry(grant_);
  const RoleLimits& limits = limits_of(grant_.role);
  messages_ = Allowance(limits.messages_per_second, limits.message_burst, shared_.tick());
  deframer_.set_limit(limits.message_bytes_max);
  stays_on_reload_ = hello.stay_on_reload();
  if (grant_.role == proto::Role::kPlayer) {
    relay_.limit_speed(shared_.options.player_speed_max_m_s,
                       shared_.avatars.footprint_of(grant_.avatar));
  }

  caller_ = shared_.callers.arrive(id_, hello.resume_key(), grant_);
  shared_.avatars.director_came(caller_->id);
  avatar_ = grant_.avatar != proto::kNoAvatar
                ? grant_.avatar
                : shared_.avatars.next_guest_id(shared_.options.first_guest_id,
                                                shared_.options.guest_id_count);
  shared_.avatars.hold(avatar_, {id_, spectator_});
  feed_.set_budget(hello.bytes_per_second(), shared_.tick());
  welcome();
  return std::nullopt;
}

Session::Outcome Session::take_role(const v1::Hello& hello) {
  absl::StatusOr<proto::Grant> granted = grant_for(shared_.options, hello.token(), local_);
  if (!granted.ok()) {
    const bool expired = granted.status().code() == absl::StatusCode::kDeadlineExceeded;
    return proto::Closing{
        expired ? proto::CloseReason::kTokenExpired : proto::CloseReason::kBadToken,
        std::string(granted.status().message())};
  }
  proto::Role role = granted->role;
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
  spectator_ = hello.spectator() || role == proto::Role::kSpectator;
  if (spectator_ && role == proto::Role::kPlayer) role = proto::Role::kSpectator;
  // A spectator may look anywhere at once, which a player's token must not be a way to.
  if (granted->role == proto::Role::kPlayer && granted->valid_for_s) role = proto::Role::kPlayer;
  grant_ = *std::move(granted);
  grant_.role = role;
  grant_.view_range_max_m = std::min(grant_.view_range_max_m, proto::kViewRangeMaxM);
  if (role == proto::Role::kSpectator) grant_.avatar = proto::kNoAvatar;
  return std::nullopt;
}

// The older connection is most often this same client's, whose link failed without a word.
void Session::replace_older(std::uint64_t resume_key) {
  if (const auto older = shared_.callers.holder_of(resume_key, grant_)) {
    shared_.turn_out(
        *older, {proto::CloseReason::kReplaced, "a newer connection has this one's resume key"});
  }
  if (const auto older = shared_.avatars.holder_of(grant_.avatar)) {
    shared_.turn_out(*older, {proto::CloseReason::kReplaced,
                              fmt::format("a newer connection has avatar {}", grant_.avatar)});
  }
}

void Session::set_expiry(const proto::Grant& grant) {
  expires_at_us_.reset();
  if (!grant.valid_for_s) return;
  expires_at_us_ = now_us_ + std::min(*grant.valid_for_s, kValidForMaxS) * kSecondUs;
}

void Session::welcome() {
  feed_.open(*shared_.scene, avatar_, grant_.view_range_max_m);
  Greeting greeting{shared_.options.epoch, avatar_, feed_.bytes_per_second(),
                    grant_.view_range_max_m, grant_.role};
  if (grant_.role == proto::Role::kPlayer) {
    greeting.speed_max_m_s = shared_.options.player_speed_max_m_s;
  }
  if (expires_at_us_) greeting.expires_in_s = (*expires_at_us_ - now_us_) / kSecondUs;
  greeting.resumed = caller_->visit > 1;
  append_welcome(shared_.scene->world(), greeting, shared_.out);
}

Session::Outcome Session::restart() {
  if (!welcomed()) return std::nullopt;
  feed_.abandon();
  if (relayed_) relayed_->restart();
  welcome();
  return flush();
}

Verdict Session::renew(std::string_view token) {
  const absl::StatusOr<proto::Grant> fresh = grant_for(shared_.options, token, local_);
  if (!fresh.ok()) {
    return Refusal{Refusal::Reason::kNotAllowed, std::string(fresh.status().message())};
  }
  const bool same_avatar = fresh->avatar == grant_.avatar || grant_.role == proto::Role::kSpectator;
  if (fresh->subject != grant_.subject || !same_avatar || fresh->role < grant_.role ||
      fresh->view_range_max_m < grant_.view_range_max_m) {
    return Refusal{Refusal::Reason::kNotAllowed,
                   "that token is for another subject or avatar, or allows less than this "
                   "connection has: connect again with it"};
  }
  set_expiry(*fresh);
  return std::nullopt;
}

}  // namespace townsfolk::stream
