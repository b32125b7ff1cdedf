#include "tools/sdk/c/connection.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <stdexcept>
#include <utility>

#include "tools/sdk/cpp/encode.h"

namespace townsfolk::client {
namespace {

constexpr std::int64_t kSendEveryUs = 50'000;
constexpr std::int64_t kRetryFirstUs = 100'000;
constexpr std::int64_t kRetryMostUs = 3'000'000;
// A longer time between polls means that the game stalled, and not that the link is dead.
constexpr double kPollGapMaxS = 1;
constexpr float kSpeedMaxMS = 1000;
constexpr float kOutsideMaxM = 99;
constexpr std::size_t kTokenBytesMax = 2048;

bool is_about_the_token(proto::CloseReason reason) {
  return reason == proto::CloseReason::kBadToken || reason == proto::CloseReason::kTokenExpired;
}

// Reconnecting is useless after these: the error would repeat, or we would replace the newer
// connection.
bool is_final(proto::CloseReason reason) {
  using enum proto::CloseReason;
  return is_about_the_token(reason) || reason == kWrongVersion || reason == kMalformed ||
         reason == kOversized || reason == kBadValue || reason == kNotAllowed ||
         reason == kReplaced;
}

// A token that was read from a file ends in a line break.
std::string trimmed(std::string token) {
  token.erase(token.find_last_not_of(" \t\r\n") + 1);
  return token;
}

bool could_be_a_token(std::string_view text) {
  return text.size() <= kTokenBytesMax && is_utf8(text);
}

}  // namespace

Connection::Connection(Listener& listener, const ConnectionOptions& options)
    : listener_(listener), options_(options), retry_us_(kRetryFirstUs) {
  options_.client.token = trimmed(options.client.token);
  if (!could_be_a_token(options_.client.token)) {
    throw std::invalid_argument("the token is not UTF-8, or has more than 2,048 bytes");
  }
  if (!options.client.relayed) socket_.emplace(options.server);
  client_.emplace(listener_, options_.client);
}

Connection::State Connection::state() const {
  if (closed_for_) return State::kClosed;
  if (!client_->welcome()) return State::kConnecting;
  return is_silent() ? State::kSilent : State::kLive;
}

bool Connection::move(const Pose& pose, float view_range_m) {
  const float sum = glm::dot(pose.position, pose.position) + pose.heading_rad + view_range_m;
  if (!std::isfinite(sum) || !(glm::length(pose.velocity_m_s) < kSpeedMaxMS) || view_range_m <= 0) {
    return false;
  }
  pose_ = pose;
  view_range_m_ = view_range_m;
  send_pose();
  return true;
}

// The server refuses a pose far outside the world, which may have shrunk, or a range above its own.
void Connection::send_pose() {
  const std::optional<Welcome>& welcome = client_->welcome();
  pose_due_ = !welcome;
  if (!welcome || view_range_m_ == 0) return;
  Pose pose = pose_;
  for (const int axis : {0, 2}) {
    pose.position[axis] = std::min(std::max(pose.position[axis], welcome->low[axis] - kOutsideMaxM),
                                   welcome->high[axis] + kOutsideMaxM);
  }
  client_->move(pose, std::min(view_range_m_, welcome->view_range_max_m));
}

RequestId Connection::set_token(std::string token) {
  token = trimmed(std::move(token));
  if (!could_be_a_token(token)) return kNoRequest;
  options_.client.token = std::move(token);
  if (client_->welcome()) return client_->renew(options_.client.token);
  if (closed_for_ && is_about_the_token(*closed_for_)) closed_for_.reset();
  // A connection attempt in progress has the old token, so it starts again.
  if (socket_) socket_->hang_up();
  dialled_ = false;
  return kNoRequest;
}

void Connection::feed(std::string_view bytes) {
  if (!socket_) fed_ += bytes;
}

std::optional<proto::Closing> Connection::poll(std::int64_t now_us) {
  const auto gap_s = static_cast<double>(now_us - polled_at_us_.value_or(now_us)) / 1e6;
  polled_at_us_ = now_us;
  silent_for_s_ += std::clamp(gap_s, 0.0, kPollGapMaxS);
  return socket_ ? poll_socket(now_us) : poll_relay(now_us);
}

std::optional<proto::Closing> Connection::poll_relay(std::int64_t now_us) {
  if (fed_.empty()) return std::nullopt;
  silent_for_s_ = 0;
  const Status status = client_->receive(std::exchange(fed_, {}), now_us);
  return status.ok() ? std::nullopt : std::optional(drop(status.message(), now_us));
}

std::optional<proto::Closing> Connection::poll_socket(std::int64_t now_us) {
  if (!dialled_) {
    if (closed_for_ || now_us < dial_at_us_) return std::nullopt;
    dialled_ = true;
    silent_for_s_ = 0;
    client_.emplace(listener_, options_.client);
    pose_due_ = true;
    socket_->dial();
  }
  const Socket::Progress progress = socket_->poll();
  if (!progress.received.empty()) {
    silent_for_s_ = 0;
    const Status status = client_->receive(progress.received, now_us);
    if (!status.ok()) return drop(status.message(), now_us);
  }
  if (progress.ending) return drop(*progress.ending, now_us);
  if (is_silent()) return drop("the server fell silent", now_us);
  if (client_->welcome()) retry_us_ = kRetryFirstUs;
  if (pose_due_) send_pose();
  if (progress.open && now_us >= send_at_us_) {
    send_at_us_ = now_us + kSendEveryUs;
    socket_->write(client_->take_output(now_us));
  }
  return std::nullopt;
}

proto::Closing Connection::drop(const std::string& detail, std::int64_t now_us) {
  proto::Closing closing =
      client_->closing().value_or(proto::Closing{proto::CloseReason::kDisconnected, detail});
  client_->end();
  client_.emplace(listener_, options_.client);
  if (!socket_) return closing;
  socket_->hang_up();
  dialled_ = false;
  if (!options_.reconnect || is_final(closing.reason)) closed_for_ = closing.reason;
  // The delay is random, so that a restarted server's clients do not all reconnect at once.
  dial_at_us_ = now_us + std::uniform_int_distribution(retry_us_ / 2, retry_us_)(random_);
  retry_us_ = std::min(retry_us_ * 2, kRetryMostUs);
  return closing;
}

}  // namespace townsfolk::client
