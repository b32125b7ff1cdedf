#include "server/stream/relayed_views.h"

#include <fmt/core.h>

#include <optional>

#include "proto/framing.h"
#include "server/stream/replies.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::stream {
namespace {

// An id, and a payload's tag and length.
constexpr std::size_t kRelayRowBytesMax = 9;
// Small enough to stay in the cache, and for the director to read one write while the next is made.
constexpr std::size_t kRelayWriteBytes = 128'000;

}  // namespace

RelayedViews::RelayedViews(Shared& shared, float range_max_m)
    : shared_(shared), range_max_m_(range_max_m), message_(std::make_unique<v1::ServerMessage>()) {}

RelayedViews::~RelayedViews() = default;

RelayedViews::Relayed* RelayedViews::find(proto::AvatarId avatar) {
  const auto found = rows_by_avatar_.find(avatar);
  return found == rows_by_avatar_.end() ? nullptr : &views_[found->second];
}

Verdict RelayedViews::set(const v1::SetViews& request) {
  const v1::ViewAction action = request.action();
  if (action == v1::VIEW_ACTION_UNSPECIFIED || !v1::ViewAction_IsValid(action)) {
    return Refusal{Refusal::Reason::kBadValue, "give an action: START, PAUSE, RESUME or STOP"};
  }
  for (const proto::AvatarId id : request.avatar_ids()) {
    const std::uint64_t spell = shared_.avatars.spell_of(id);
    if (spell == 0) return no_such_avatar(id);
    const Relayed* relayed = find(id);
    if (action != v1::VIEW_ACTION_START && (relayed == nullptr || relayed->spell != spell)) {
      return Refusal{Refusal::Reason::kNotFound,
                     fmt::format("this connection has no view for avatar {}: start one", id)};
    }
  }
  for (const proto::AvatarId id : request.avatar_ids()) {
    if (action == v1::VIEW_ACTION_START) {
      start(id, request.bytes_per_second());
    } else if (action == v1::VIEW_ACTION_STOP) {
      stop(id);
    } else {
      Relayed& relayed = *find(id);
      relayed.paused = action == v1::VIEW_ACTION_PAUSE;
      if (!relayed.paused && request.bytes_per_second() != 0) {
        relayed.feed.set_budget(request.bytes_per_second(), shared_.tick());
      }
    }
  }
  return std::nullopt;
}

void RelayedViews::start(proto::AvatarId avatar, std::uint32_t bytes_per_second) {
  if (rows_by_avatar_.try_emplace(avatar, views_.size()).second) views_.push_back({avatar});
  Relayed& relayed = *find(avatar);
  relayed.spell = shared_.avatars.spell_of(avatar);
  relayed.paused = false;
  relayed.feed.close(*shared_.scene);
  relayed.feed.set_budget(
      bytes_per_second != 0 ? bytes_per_second : relayed.feed.bytes_per_second(), shared_.tick());
}

void RelayedViews::stop(proto::AvatarId avatar) {
  const auto entry = rows_by_avatar_.extract(avatar);
  if (!entry) return;
  const std::uint32_t row = entry.mapped();
  views_[row].feed.close(*shared_.scene);
  views_[row] = views_.back();
  views_.pop_back();
  if (row < views_.size()) rows_by_avatar_[views_[row].avatar] = row;
}

void RelayedViews::stop_the_removed() {
  for (std::size_t row = views_.size(); row-- > 0;) {
    if (shared_.avatars.spell_of(views_[row].avatar) != views_[row].spell) stop(views_[row].avatar);
  }
}

void RelayedViews::restart() {
  for (Relayed& relayed : views_) relayed.feed.abandon();
}

void RelayedViews::close() {
  for (Relayed& relayed : views_) relayed.feed.close(*shared_.scene);
}

std::size_t RelayedViews::advance(std::int64_t tick_due_us, const Flush& flush) {
  stop_the_removed();
  const proto::Tick tick = shared_.tick();
  const std::size_t room_bytes = window_.room_bytes();
  std::size_t bytes = 0;
  int starts = 0;
  std::optional<std::size_t> first_shut_out;
  for (std::size_t count = 0; count < views_.size(); ++count) {
    const std::size_t row = (first_row_ + count) % views_.size();
    Relayed& relayed = views_[row];
    const bool shut_out = bytes >= room_bytes;
    if (shut_out && !first_shut_out) first_shut_out = row;
    if (!relayed.feed.is_open()) {
      if (shut_out || relayed.paused || ++starts > kViewStartsPerTickMax) continue;
      welcome(relayed);
    } else {
      if (!relayed.feed.take_turn(tick)) continue;
      View& view = relayed.feed.view(*shared_.scene);
      if (!view.placed) continue;
      if (shut_out || relayed.paused) {
        skip_frame(view, shared_.counters);
        continue;
      }
      if (relayed.feed.append_frame(shared_, tick_due_us, payload_) == 0) continue;
    }
    bytes += payload_.size();
    add_payload(relayed.avatar);
    if (shared_.out.size() >= kRelayWriteBytes && !flush()) break;
  }
  end_message();
  first_row_ = first_shut_out.value_or(first_row_);
  if (bytes > 0) window_.sent(tick, bytes);
  return bytes;
}

void RelayedViews::welcome(Relayed& relayed) {
  relayed.feed.open(*shared_.scene, relayed.avatar, range_max_m_);
  append_welcome(
      shared_.scene->world(),
      {shared_.options.epoch, relayed.avatar, relayed.feed.bytes_per_second(), range_max_m_},
      payload_);
}

void RelayedViews::add_payload(proto::AvatarId avatar) {
  const std::size_t row_bytes = payload_.size() + kRelayRowBytesMax;
  if (message_bytes_ + row_bytes > kPayloadBytesMax) end_message();
  message_bytes_ += row_bytes;
  v1::Relay& relay = *message_->mutable_relay();
  relay.add_avatar_ids(avatar);
  relay.add_payloads()->assign(payload_);
  payload_.clear();
}

void RelayedViews::end_message() {
  if (message_bytes_ == 0) return;
  message_->mutable_relay()->set_tick(shared_.tick());
  proto::append_framed(*message_, shared_.out);
  message_->mutable_relay()->Clear();
  message_bytes_ = 0;
}

}  // namespace townsfolk::stream
