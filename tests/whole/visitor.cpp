#include "tests/whole/visitor.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace townsfolk::whole {

void expect_blameless(proto::CloseReason reason, const std::string& detail) {
  using enum proto::CloseReason;
  const auto fair = {kServerStopping, kServerFull, kSilent, kTooSlow, kWorldReloaded, kReplaced};
  demand(std::ranges::count(fair, reason) > 0, "a client was closed for no fault: " + detail);
}

void Visitor::join(bool stormy) {
  wire_ = machine_.dial();
  if (!wire_) return;
  client_.emplace(
      static_cast<client::Listener&>(*this),
      client::Options{.spectator = dice_.one_in(6),
                      .bytes_per_second = stormy && dice_.one_in(3) ? 2'000U : 0,
                      .token = avatar_ == proto::kNoAvatar ? "" : std::to_string(avatar_),
                      .stay_on_reload = dice_.one_in(2)});
  pose_ = {{dice_.between(0, 48), 0, dice_.between(0, 40)}};
  range_m_ = stormy ? dice_.pick({6.0F, 15.0F, 100.0F}) : 100;
  deaf_ticks_ = mute_ticks_ = 0;
  talked_nonsense_ = false;
}

void Visitor::hang_up() {
  if (wire_) std::exchange(wire_, nullptr)->hung_up = true;
}

void Visitor::write(bool stormy) {
  if (!stormy && talked_nonsense_) hang_up();
  if (!wire_ && (!stormy || dice_.one_in(10))) join(stormy);
  if (!wire_) return;
  if (stormy) {
    walk();
    act();
  } else {
    pose_.velocity_m_s = {};
    deaf_ticks_ = mute_ticks_ = 0;
  }
  client_->move(pose_, range_m_);
  if (mute_ticks_ > 0) {
    --mute_ticks_;
  } else {
    wire_->to_server += client_->take_output(machine_.now_us());
  }
  if (stormy && dice_.one_in(40)) misbehave();
}

void Visitor::walk() {
  if (dice_.one_in(30)) pose_.velocity_m_s = {dice_.between(-4, 4), 0, dice_.between(-4, 4)};
  if (dice_.one_in(100)) pose_.position = {dice_.between(0, 48), 0, dice_.between(0, 40)};
  // The player jumps onto the stage.
  if (dice_.one_in(200)) pose_ = {{12, 0, 30}};
  if (dice_.one_in(100)) range_m_ = dice_.pick({6.0F, 15.0F, 100.0F});
  pose_.position = glm::clamp(pose_.position + pose_.velocity_m_s / 20.0F, {0, 0, 0}, {48, 0, 40});
}

void Visitor::act() {
  if (dice_.one_in(60)) client_->perform(!dice_.one_in(3));
  if (dice_.one_in(100)) {
    const proto::PlaceId first = dice_.below(8);
    client_->request_places(first, dice_.below(2'000));
  }
  if (dice_.one_in(20)) {
    using enum client::Interaction;
    const client::Interaction kind = dice_.pick({kGreet, kTalk, kGive});
    client_->interact(kind, dice_.below(40), "apple");
  }
}

void Visitor::misbehave() {
  std::string& sent = wire_->to_server;
  switch (dice_.below(8)) {
    case 0:
      hang_up();
      break;
    case 1:
      // The player vanishes, and the server is not told.
      wire_.reset();
      break;
    case 2:
      talked_nonsense_ = true;
      for (std::uint32_t left = 1 + dice_.below(30); left > 0; --left) {
        sent += static_cast<char>(dice_.below(256));
      }
      break;
    case 3:
      talked_nonsense_ = true;
      if (const std::size_t at = dice_.below(sent.size()); !sent.empty()) {
        sent[at] = static_cast<char>(sent[at] ^ (1 << dice_.below(8)));
      }
      break;
    case 4:
    case 5:
      deaf_ticks_ = dice_.pick({3, 20, 60, 230});
      break;
    default:
      mute_ticks_ = dice_.pick({3, 20, 60, 230});
  }
}

void Visitor::take(const std::string& bytes) {
  const client::Status status = client_->receive(bytes, machine_.now_us());
  if (status.ok()) return;
  demand(client_->closing().has_value(), status.message());
  if (!talked_nonsense_) expect_blameless(client_->closing()->reason, status.message());
}

void Visitor::read(bool stormy) {
  if (!wire_ || std::exchange(deaf_ticks_, std::max(deaf_ticks_ - 1, 0)) > 0) return;
  take(take_some(wire_->to_client, stormy, dice_));
  if (wire_->ended && wire_->to_client.empty()) wire_.reset();
}

void Visitor::expect_goodbye() {
  if (!wire_) return;
  const bool was_owed_one = wire_->id && wire_->to_client.size() <= Wire::kQueueBytesMax;
  take(wire_->to_client);
  demand(!was_owed_one || client_->closing(), "a client was not told that the server stopped");
  wire_.reset();
}

}  // namespace townsfolk::whole
