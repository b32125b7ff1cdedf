#include "tests/whole/game_server.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "tests/whole/random_requests.h"
#include "tests/whole/visitor.h"

namespace townsfolk::whole {

void GameServer::say(const v1::ClientMessage& message) {
  proto::append_framed(message, wire_->to_server);
}

void GameServer::join() {
  wire_ = machine_.dial();
  if (!wire_) return;
  deframer_ = proto::Deframer(proto::kServerMessageBytesMax);
  welcomed_ = views_started_ = false;
  deaf_ticks_ = 0;
  views_.clear();
  v1::ClientMessage message;
  v1::Hello& hello = *message.mutable_hello();
  hello.set_protocol_version(proto::kProtocolVersion);
  hello.set_token("director");
  hello.set_spectator(true);
  hello.set_stay_on_reload(true);
  hello.set_resume_key(1);
  say(message);
}

void GameServer::hang_up() {
  if (wire_) std::exchange(wire_, nullptr)->hung_up = true;
}

void GameServer::ask(v1::Request request) {
  request.set_request_id(++last_request_id_);
  unanswered_[last_request_id_] = {std::move(request)};
}

void GameServer::give(const v1::Order& order) {
  if (order.has_spawn_npc()) spawned_[order.spawn_npc().name()] = {};
  if (order.has_remove_npc()) {
    ordered_out_.insert(order.remove_npc().npc_id());
    Spawned* doomed = spawned_with(order.remove_npc().npc_id());
    if (doomed != nullptr && doomed->fate == Fate::kLiving) doomed->fate = Fate::kUnsure;
  }
  v1::Request request;
  *request.mutable_order() = order;
  ask(std::move(request));
}

void GameServer::write(bool stormy) {
  if (!wire_ && (!stormy || dice_.one_in(5))) join();
  if (!wire_ || !welcomed_) return;
  if (!stormy) deaf_ticks_ = 0;
  if (std::exchange(stormed_, stormy) && !stormy) views_started_ = false;
  if (!views_started_ || (stormy && dice_.one_in(15))) place_avatars(stormy);
  if (!std::exchange(views_started_, true)) {
    for (proto::AvatarId avatar = 1; avatar <= kAvatars; ++avatar) {
      set_view(avatar, v1::VIEW_ACTION_START);
    }
  }
  if (stormy) stir();

  v1::ClientMessage message;
  for (auto& [id, asked] : unanswered_) {
    if (std::exchange(asked.sent, true)) continue;
    *message.mutable_request() = asked.request;
    say(message);
  }
  if (dice_.one_in(10)) {
    message.mutable_ping();
    say(message);
  }
  if (stormy && dice_.one_in(150)) deaf_ticks_ = dice_.pick({5, 50, 230});
  if (stormy && dice_.one_in(200)) hang_up();
  if (stormy && dice_.one_in(200)) wire_.reset();
}

void GameServer::stir() {
  if (dice_.one_in(25)) {
    favourite_ = dice_.below(kFileNpcIds);
    if (!spawned_.empty() && dice_.one_in(2)) {
      favourite_ = std::next(spawned_.begin(), dice_.below(spawned_.size()))->second.id;
    }
  }
  if (dice_.one_in(2)) give(random_order(dice_, favourite_, fmt::format("g{}", last_request_id_)));
  if (dice_.one_in(4))
    give(mark_order(dice_.one_in(4) ? favourite_ : dice_.below(kFileNpcIds), last_request_id_));
  if (dice_.one_in(25)) ask(random_request(dice_, favourite_));
  const proto::AvatarId avatar = 1 + dice_.below(kAvatars);
  if (dice_.one_in(25)) set_view(avatar, static_cast<v1::ViewAction>(1 + dice_.below(4)));
  if (dice_.one_in(100)) {
    v1::Request request;
    request.mutable_remove_avatars()->add_avatar_ids(avatar);
    ask(std::move(request));
  }
}

void GameServer::place_avatars(bool stormy) {
  v1::Request request;
  v1::PlaceAvatars& rows = *request.mutable_place_avatars();
  for (proto::AvatarId avatar = 1; avatar <= kAvatars; ++avatar) {
    rows.add_avatar_ids(avatar);
    rows.add_x(dice_.between(0, 48));
    rows.add_z(dice_.between(0, 40));
    rows.add_velocity_x(stormy ? dice_.between(-2, 2) : 0);
    rows.add_view_ranges_m(dice_.pick({8.0F, 100.0F}));
  }
  ask(std::move(request));
}

void GameServer::set_view(proto::AvatarId avatar, v1::ViewAction action) {
  views_.try_emplace(avatar, static_cast<client::Listener&>(*this),
                     client::Options{.relayed = true});
  v1::Request request;
  request.mutable_set_views()->add_avatar_ids(avatar);
  request.mutable_set_views()->set_action(action);
  ask(std::move(request));
}

void GameServer::read(bool stormy) {
  if (!wire_ || std::exchange(deaf_ticks_, std::max(deaf_ticks_ - 1, 0)) > 0) return;
  const std::string bytes = take_some(wire_->to_client, stormy, dice_);
  deframer_.feed(bytes);
  v1::ServerMessage message;
  while (const auto next = deframer_.next()) {
    demand(message.ParseFromArray(next->payload.data(), static_cast<int>(next->payload.size())),
           "the director was sent what is no message");
    take(message);
  }
  if (wire_->ended && wire_->to_client.empty()) wire_.reset();
}

void GameServer::take(const v1::ServerMessage& message) {
  if (message.has_welcome() && !std::exchange(welcomed_, true)) take_welcome(message.welcome());
  if (message.has_answer()) take_answer(message.answer());
  if (message.has_close()) {
    expect_blameless(static_cast<proto::CloseReason>(message.close().reason()),
                     message.close().detail());
  }
  if (!message.has_relay()) return;
  const v1::Relay& relay = message.relay();
  for (int row = 0; row < relay.avatar_ids_size(); ++row) {
    const client::Status status =
        views_.at(relay.avatar_ids(row)).receive(relay.payloads(row), machine_.now_us());
    demand(status.ok(), "a relayed view: " + status.message());
  }
  v1::ClientMessage ack;
  ack.mutable_ack()->set_tick(relay.tick());
  say(ack);
}

// Views ended with the last connection. Any other request is safe to repeat only if the server
// can recognise it as a retry.
void GameServer::take_welcome(const v1::Welcome& welcome) {
  std::erase_if(unanswered_, [&](const auto& entry) {
    return entry.second.request.has_set_views() || (entry.second.sent && !welcome.resumed());
  });
  for (auto& [id, asked] : unanswered_) asked.sent = false;
}

void GameServer::take_answer(const v1::Answer& answer) {
  const auto asked = unanswered_.extract(answer.request_id());
  demand(!asked.empty(), fmt::format("request {} was answered twice", answer.request_id()));
  last_answer_ = answer;
  demand(answer.refusal().reason() != v1::REFUSAL_REASON_FORGOTTEN, answer.refusal().detail());
  const v1::Order& order = asked.mapped().request.order();
  orders_done_ += asked.mapped().request.has_order() && answer.has_done() ? 1 : 0;
  if (order.has_spawn_npc()) {
    Spawned& spawned = spawned_.at(order.spawn_npc().name());
    spawned.fate = Fate::kGone;
    if (!answer.has_done()) return;
    const proto::NpcId id = answer.done().npcs(0).npc_id();
    demand(spawned_with(id) == nullptr, fmt::format("two NPCs were given the id {}", id));
    spawned = {Fate::kLiving, id};
  } else if (order.has_remove_npc() && answer.has_done()) {
    if (Spawned* gone = spawned_with(order.remove_npc().npc_id())) gone->fate = Fate::kGone;
  }
}

GameServer::Spawned* GameServer::spawned_with(proto::NpcId id) {
  for (auto& [name, spawned] : spawned_) {
    if (spawned.id == id && id != proto::kNoNpc) return &spawned;
  }
  return nullptr;
}

void GameServer::audit(const v1::Done& everyone) const {
  std::multimap<std::string, proto::NpcId> living;
  for (const v1::Whereabouts& npc : everyone.npcs()) {
    living.emplace(npc.name(), npc.npc_id());
    demand(!npc.held(), fmt::format("NPC {} is held past its lease", npc.npc_id()));
  }
  for (const auto& [name, spawned] : spawned_) {
    const std::size_t count = living.count(name);
    demand(count <= 1, name + " was spawned twice");
    demand(spawned.fate != Fate::kGone || count == 0, name + " was refused or removed, yet lives");
    demand(spawned.fate != Fate::kLiving || (count == 1 && living.find(name)->second == spawned.id),
           name + " was spawned, and is lost");
  }
}

}  // namespace townsfolk::whole
