#include "tests/server/director/office.h"

#include <stdexcept>
#include <utility>

#include "tests/support/files.h"

namespace townsfolk::test {

void Screen::take(const std::string& framed) {
  proto::Deframer deframer(proto::kServerMessageBytesMax);
  deframer.feed(framed);
  const auto whole = deframer.next();
  ASSERT_TRUE(whole && whole->wire_bytes == framed.size());
  v1::ServerMessage message;
  ASSERT_TRUE(message.ParseFromString(std::string(whole->payload)));
  if (message.has_welcome()) client.emplace(*this);
  ++(message.has_welcome() ? welcomes : frames);
  bytes += framed.size();
  ASSERT_TRUE(client) << "a frame came before any Welcome";
  const auto status = client->receive(framed, 0);
  ASSERT_TRUE(status.ok()) << status;
}

std::optional<glm::vec3> Screen::where_is(proto::AvatarId avatar) const {
  std::optional<glm::vec3> found;
  client->replica().for_each_body([&](const client::Body& body) {
    if (body.kind != client::Body::Kind::kAvatar || body.id != avatar) return;
    found = body.track.position(static_cast<double>(client->last_frame()->tick));
  });
  return found;
}

void Inbox::read(std::string_view bytes) {
  deframer.feed(bytes);
  while (const auto next = deframer.next()) {
    v1::ServerMessage message;
    ASSERT_TRUE(message.ParseFromString(std::string(next->payload)));
    if (message.has_welcome()) welcome = message.welcome();
    if (message.has_close()) closing = message.close();
    if (message.has_answer()) answers.emplace(message.answer().request_id(), message.answer());
    if (message.has_frame()) tick_to_ack = message.frame().tick();
    if (message.has_welcome() || message.has_frame()) {
      std::string framed;
      proto::append_framed(message, framed);
      own.take(framed);
    }
    const v1::Relay& relay = message.relay();
    for (int row = 0; row < relay.avatar_ids_size(); ++row) {
      relayed[relay.avatar_ids(row)].take(relay.payloads(row));
      tick_to_ack = relay.tick();
    }
  }
  ASSERT_FALSE(deframer.oversized());
}

namespace {

std::shared_ptr<const world::World> load_office_world(std::string_view text) {
  const ScratchFolder folder;
  const world::LoadResult loaded = world::load_world(folder.write("world.yaml", text));
  if (!loaded.world) throw std::runtime_error(loaded.diagnostics.errors().front().message);
  return loaded.world;
}

}  // namespace

Office::Office(std::string_view world) : Office(load_office_world(world)) {}

Office::Office(const std::shared_ptr<const world::World>& world) : world_(world) {
  options_ = sink_.connect({});
  options_.give_command = [this](const proto::Command& command) { note(command); };
  options_.admit = [this](std::string_view token, bool) -> absl::StatusOr<proto::Grant> {
    if (token.empty()) return proto::Grant{proto::Role::kDirector};
    if (token == "expired") return absl::DeadlineExceededError("it has expired");
    const auto found = grants.find(std::string(token));
    if (found == grants.end()) return absl::UnauthenticatedError("no key signed it");
    return found->second;
  };
  instance_ = host_.add(
      [&](const sim::Options& options) {
        return std::make_unique<sim::Simulation>(world, options);
      },
      sink_, no_store_);
  sink_.open(*instance_, *host::LoadedWorld::prepare(world, options_),
             instance_->town().advance({}));
}

void Office::note(const proto::Command& command) {
  instance_->submit(command);
  given.push_back(command);
  if (const auto* one = std::get_if<proto::PlaceAvatar>(&command)) avatars[one->avatar] = *one;
  if (const auto* one = std::get_if<proto::RemoveAvatar>(&command)) avatars.erase(one->avatar);
}

Peer& Office::connect(const std::string& token, const std::function<void(v1::Hello&)>& fill) {
  Peer& peer = peers_.emplace_back();
  peer.id = stream().connect(peer, true);
  v1::ClientMessage message;
  message.mutable_hello()->set_protocol_version(proto::kProtocolVersion);
  message.mutable_hello()->set_token(token);
  if (fill) fill(*message.mutable_hello());
  say(peer, message);
  return peer;
}

void Office::say(Peer& peer, const v1::ClientMessage& message) {
  std::string bytes;
  proto::append_framed(message, bytes);
  if (peer.id) stream().receive(*peer.id, bytes, now_us_);
}

void Office::move(Peer& peer, float x, float z, float range_m) {
  v1::ClientMessage message;
  message.mutable_move()->set_x(x);
  message.mutable_move()->set_z(z);
  message.mutable_move()->set_view_range_m(range_m);
  say(peer, message);
}

v1::ClientMessage Office::send(Peer& peer, const FillRequest& fill) {
  v1::ClientMessage message;
  message.mutable_request()->set_request_id(++peer.last_request_id);
  fill(*message.mutable_request());
  say(peer, message);
  return message;
}

v1::Answer Office::ask(Peer& peer, const FillRequest& fill) {
  peer.answers.clear();
  const std::uint32_t id = send(peer, fill).request().request_id();
  if (!peer.answers.contains(id)) run(1);
  EXPECT_EQ(peer.answers.count(id), 1) << peer.closing.detail();
  return peer.answers.contains(id) ? peer.answers.find(id)->second : v1::Answer();
}

void Office::run(int ticks) {
  while (ticks-- > 0) run_tick();
}

void Office::run_tick() {
  for (Peer& peer : peers_) {
    v1::ClientMessage message;
    message.mutable_ping();
    if (peer.acks && peer.tick_to_ack) message.mutable_ack()->set_tick(*peer.tick_to_ack);
    say(peer, message);
  }
  if (reloads_done_ < reloads_asked_) {
    reloads_done_ = reloads_asked_;
    instance_->town().reload(world_);
    sink_.add_reload(
        {.loaded = *host::LoadedWorld::prepare(world_, options_), .last_request = reloads_done_});
  }
  instance_->run_round({.schedule = {now_us_ += host::kTickUs}});
  // The last work that was posted delivers the round. Any other relays a piece of it.
  const auto run_last_posted = [this] {
    const std::function<void()> work = std::move(posted_.back());
    posted_.pop_back();
    work();
  };
  run_last_posted();
  do {
    run_last_posted();
  } while (!posted_.empty() && (!between_pieces || between_pieces()));
}

FillRequest placing(std::vector<proto::AvatarId> ids, float x, float z) {
  return [avatar_ids = std::move(ids), x, z](v1::Request& request) {
    for (const proto::AvatarId id : avatar_ids) {
      request.mutable_place_avatars()->add_avatar_ids(id);
      request.mutable_place_avatars()->add_x(x);
      request.mutable_place_avatars()->add_z(z);
    }
  };
}

FillRequest removing(std::vector<proto::AvatarId> ids) {
  return [avatar_ids = std::move(ids)](v1::Request& request) {
    request.mutable_remove_avatars()->mutable_avatar_ids()->Add(avatar_ids.begin(),
                                                                avatar_ids.end());
  };
}

FillRequest viewing(std::vector<proto::AvatarId> ids, v1::ViewAction action) {
  return [avatar_ids = std::move(ids), action](v1::Request& request) {
    request.mutable_set_views()->mutable_avatar_ids()->Add(avatar_ids.begin(), avatar_ids.end());
    request.mutable_set_views()->set_action(action);
  };
}

FillRequest spawning(std::string like) {
  return [role = std::move(like)](v1::Request& request) {
    request.mutable_order()->mutable_spawn_npc()->set_like(role);
  };
}

std::string verdict_of(const v1::Answer& answer) {
  if (answer.kind_case() == v1::Answer::KIND_NOT_SET) return "no answer";
  if (!answer.has_refusal()) return "done";
  return v1::RefusalReason_Name(answer.refusal().reason()).substr(sizeof "REFUSAL_REASON");
}

}  // namespace townsfolk::test
