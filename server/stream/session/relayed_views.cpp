#include "server/stream/session/relayed_views.h"

#include <fmt/core.h>

#include <algorithm>

#include "proto/framing.h"
#include "server/stream/replies.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::stream {
namespace {

// The bytes of an avatar id, and of a payload's tag and length.
constexpr std::size_t kRelayRowBytesMax = 9;
// One write is a few milliseconds of work. Commands wait that long before they are read.
constexpr std::size_t kRelayWriteBytes = 100'000;

}  // namespace

RelayedViews::RelayedViews(SharedState& shared, float range_max_m)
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
    const std::uint64_t generation = shared_.avatars.generation_of(id);
    if (generation == 0) return no_such_avatar(id);
    const Relayed* relayed = find(id);
    if (action != v1::VIEW_ACTION_START &&
        (relayed == nullptr || relayed->generation != generation)) {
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
  relayed.generation = shared_.avatars.generation_of(avatar);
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

void RelayedViews::stop_removed_avatars() {
  if (removals_seen_ == shared_.avatars.removals()) return;
  removals_seen_ = shared_.avatars.removals();
  for (std::size_t row = views_.size(); row-- > 0;) {
    if (shared_.avatars.generation_of(views_[row].avatar) != views_[row].generation)
      stop(views_[row].avatar);
  }
}

void RelayedViews::restart() {
  for (Relayed& relayed : views_) relayed.feed.abandon();
}

void RelayedViews::close() {
  for (Relayed& relayed : views_) relayed.feed.close(*shared_.scene);
}

void RelayedViews::begin_round(std::int64_t tick_due_us) {
  due_us_ = tick_due_us;
  rows_left_ = views_.size();
  starts_left_ = kViewStartsPerTickMax;
}

bool RelayedViews::append_some() {
  stop_removed_avatars();
  rows_left_ = std::min(rows_left_, views_.size());
  const std::size_t room_bytes = std::min(window_.room_bytes(), kRelayWriteBytes);
  if (room_bytes == 0) skip_rest_of_round();
  std::size_t bytes = 0;
  for (; rows_left_ > 0 && bytes < room_bytes; --rows_left_) {
    if (next_row_ >= views_.size()) next_row_ = 0;
    Relayed& relayed = views_[next_row_++];
    // Every second view gets a frame in a tick, so this one is probably the next.
    if (next_row_ + 1 < views_.size()) views_[next_row_ + 1].feed.prefetch(*shared_.scene);
    take_turn(relayed);
    bytes += payload_.size();
    if (!payload_.empty()) add_payload(relayed.avatar);
  }
  end_message();
  if (bytes > 0) window_.sent(shared_.tick(), bytes);
  return bytes > 0;
}

// `next_row_` does not change, so the skipped views go first when the window has room again.
void RelayedViews::skip_rest_of_round() {
  for (std::size_t row = next_row_; rows_left_ > 0; --rows_left_, ++row) {
    Feed& feed = views_[row % views_.size()].feed;
    if (feed.is_open() && feed.take_turn(shared_)) {
      shared_.makers.front().plan.skip(*shared_.scene, feed.view(*shared_.scene), shared_.counters);
    }
  }
}

void RelayedViews::take_turn(Relayed& relayed) {
  if (!relayed.feed.is_open()) {
    if (!relayed.paused && starts_left_-- > 0) welcome(relayed);
    return;
  }
  if (!relayed.feed.take_turn(shared_)) return;
  View& view = relayed.feed.view(*shared_.scene);
  FrameMaker& maker = shared_.makers.front();
  if (relayed.paused) {
    maker.plan.skip(*shared_.scene, view, maker.counters);
  } else if (view.placed) {
    relayed.feed.append_frame(*shared_.scene, maker, due_us_, payload_);
  }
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
