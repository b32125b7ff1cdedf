#include "server/stream/stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "server/stream/replies.h"
#include "server/stream/session/frame_pass.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::stream {
namespace {

// After a longer gap between ticks, clients' messages arrive all at once. That is not the clients'
// fault, so the rate limit is suspended for kAfterStallTicks.
constexpr std::int64_t kStallUs = 1'000'000;
constexpr proto::Tick kAfterStallTicks = 2 * proto::kTicksPerSecond;
// With more ticks between refreshes, every walker would jump in the interest lists. A jump costs
// much more than a short move, so a stream that had fallen behind would never catch up.
constexpr proto::Tick kTicksPerRefreshMax = 4;

absl::Status check_properties(const std::vector<proto::PropertyInfo>& properties) {
  if (properties.size() > proto::kPropertiesMax) {
    return absl::InvalidArgumentError(
        fmt::format("the modules declare {} properties, and the limit is {}: declare fewer",
                    properties.size(), proto::kPropertiesMax));
  }
  for (const proto::PropertyInfo& property : properties) {
    const std::string& name = property.name;
    if (name.empty() || name.size() > proto::kPropertyNameBytesMax ||
        std::ranges::count(properties, name, &proto::PropertyInfo::name) > 1) {
      return absl::InvalidArgumentError(
          fmt::format("the property name '{}' is not allowed: give each property its own name, of "
                      "1 to {} bytes",
                      name, proto::kPropertyNameBytesMax));
    }
  }
  return absl::OkStatus();
}

absl::Status check_welcome_fits(const proto::WorldInfo& world) {
  std::string welcome;
  append_welcome(world, {~0ULL, ~0U, ~0U, 1, proto::Role::kDirector, 1, -1, true}, welcome);
  if (welcome.size() <= kPayloadBytesMax) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format(
      "the names of the roles, activities and animations take {} bytes, and clients can be sent "
      "{}: use fewer or shorter names",
      welcome.size(), kPayloadBytesMax));
}

}  // namespace

struct Stream::State {
  explicit State(Options options) : shared{std::move(options)} {}

  SharedState shared;
  // By client. Null where the id is free.
  std::vector<std::unique_ptr<Session>> sessions;
  std::vector<ClientId> free_ids;
  // The clients that may have answers to send.
  std::vector<ClientId> answered;
  // The directors that may have more to relay, in the order of their turns.
  std::deque<ClientId> relaying;
  // The ground of each sample that a client waits for.
  proto::TruthScope sampled;
  std::optional<std::int64_t> last_tick_due_us;
  proto::Tick limit_rate_from = 0;
  // The clients that get a frame in the current pass.
  std::vector<Turn> turns;

  void collect_counts() {
    for (FrameMaker& maker : shared.makers) {
      shared.counters.add_frame_counts(std::exchange(maker.counters, {}));
    }
  }

  void note_sample_wanted(const Session& session) {
    if (session.wants_sample()) sampled.push_back(session.sample_square());
  }

  bool stalled(std::int64_t now_us) const {
    return last_tick_due_us && now_us - *last_tick_due_us > kStallUs;
  }
};

absl::StatusOr<std::unique_ptr<Stream>> Stream::create(const proto::WorldInfo& world,
                                                       Options options) {
  if (absl::Status status = check_properties(world.properties); !status.ok()) return status;
  if (absl::Status status = check_welcome_fits(world); !status.ok()) return status;
  const aoi::Bounds bounds{world.low.x - kBoundsApronM, world.low.z - kBoundsApronM,
                           world.high.x + kBoundsApronM, world.high.z + kBoundsApronM};
  absl::StatusOr<aoi::Interest> interest = aoi::Interest::create({bounds, proto::kViewMarginM});
  if (!interest.ok()) return interest.status();
  auto state = std::make_unique<State>(std::move(options));
  state->shared.scene =
      std::make_unique<Scene>(world, bounds, *std::move(interest), state->shared.counters);
  return std::unique_ptr<Stream>(new Stream(std::move(state)));
}

Stream::Stream(std::unique_ptr<State> state) : state_(std::move(state)) {
  state_->shared.close_client = [this](ClientId client, const proto::Closing& closing) {
    close(client, closing);
  };
}

Stream::~Stream() = default;

std::optional<ClientId> Stream::connect(Link& link, bool local) {
  if (client_count() >= state_->shared.options.clients_max) {
    const proto::Closing closing{
        proto::CloseReason::kServerFull,
        fmt::format("this server holds {} clients: try again later", client_count())};
    std::string message;
    append_close(closing, message);
    link.send(message);
    link.close();
    count(closing);
    return std::nullopt;
  }
  if (state_->free_ids.empty()) {
    state_->free_ids.push_back(static_cast<ClientId>(state_->sessions.size()));
    state_->sessions.emplace_back();
  }
  const ClientId client = state_->free_ids.back();
  state_->free_ids.pop_back();
  state_->sessions[client] = std::make_unique<Session>(client, link, local, state_->shared);
  return client;
}

void Stream::receive(ClientId client, std::string_view bytes, std::int64_t now_us) {
  const bool limit_rate =
      !state_->stalled(now_us) && state_->shared.scene->tick() >= state_->limit_rate_from;
  if (const auto closing = state_->sessions[client]->receive(bytes, now_us, limit_rate)) {
    close(client, *closing);
  }
}

void Stream::disconnect(ClientId client) { close(client, {proto::CloseReason::kDisconnected}); }

void Stream::close_all() {
  for (ClientId client = 0; client < state_->sessions.size(); ++client) {
    if (!state_->sessions[client]) continue;
    close(client, {proto::CloseReason::kServerStopping, "the server is stopping"});
  }
}

void Stream::answer(const RequestTicket& ticket, std::string_view framed) {
  const std::optional<ClientId> client = state_->shared.callers.finish_request(ticket, framed);
  if (client && state_->sessions[*client]->queue_answer(framed))
    state_->answered.push_back(*client);
}

void Stream::answer(const RequestTicket& ticket, v1::Answer unframed) {
  const std::optional<std::uint32_t> request_id = state_->shared.callers.request_id_of(ticket);
  if (request_id) answer(ticket, frame_answer(*request_id, std::move(unframed)));
}

void Stream::send_answers() {
  for (const ClientId client : std::exchange(state_->answered, {})) {
    if (!state_->sessions[client]) continue;
    if (const auto closing = state_->sessions[client]->send_answers()) close(client, *closing);
  }
}

void Stream::remember(const std::map<proto::CallerKey, proto::Receipts>& receipts) {
  for (const auto& [caller, own] : receipts) {
    state_->shared.callers.remember(caller, own, state_->shared.scene->tick());
  }
}

void Stream::reload(std::unique_ptr<Stream> successor) {
  for (ClientId client = 0; client < state_->sessions.size(); ++client) {
    if (!state_->sessions[client] || state_->sessions[client]->stays_on_reload()) continue;
    close(client, {proto::CloseReason::kWorldReloaded, "the world was reloaded: connect again"});
  }
  successor->state_->shared.scene->continue_from(*state_->shared.scene);
  state_->shared.scene = std::move(successor->state_->shared.scene);
  for (ClientId client = 0; client < state_->sessions.size(); ++client) {
    if (!state_->sessions[client]) continue;
    if (const auto closing = state_->sessions[client]->restart()) close(client, *closing);
  }
}

void Stream::close(ClientId client, const proto::Closing& closing) {
  std::exchange(state_->sessions[client], nullptr)->close(closing);
  state_->free_ids.push_back(client);
  count(closing);
}

void Stream::count(const proto::Closing& closing) {
  ++state_->shared.counters.closes[static_cast<std::size_t>(closing.reason)];
  const bool refused = closing.reason != proto::CloseReason::kDisconnected &&
                       closing.reason != proto::CloseReason::kServerStopping &&
                       closing.reason != proto::CloseReason::kWorldReloaded;
  if (refused && state_->shared.options.on_close) state_->shared.options.on_close(closing);
}

// Answers are sent before the work on views, which may take most of a tick.
void Stream::apply(const proto::Changes& changes) {
  for (const proto::Outcome& outcome : changes.outcomes) {
    if (const auto request_id = state_->shared.callers.request_id_of({outcome.ticket})) {
      answer({outcome.ticket}, frame_answer(*request_id, outcome));
    }
  }
  send_answers();
  Scene& scene = *state_->shared.scene;
  if (changes.tick - scene.visibility().refreshed_at() > kTicksPerRefreshMax) scene.refresh_views();
  scene.apply(changes);
}

void Stream::set_calendar_speed(std::uint32_t speed) {
  state_->shared.scene->set_calendar_speed(speed);
}

void Stream::set_ticks_per_frame(int ticks) { state_->shared.ticks_per_frame = ticks; }

void Stream::send_frames(std::int64_t tick_due_us, const proto::Truth* truth,
                         const proto::TruthScope& scope) {
  Scene& scene = *state_->shared.scene;
  if (state_->stalled(tick_due_us)) state_->limit_rate_from = scene.tick() + kAfterStallTicks;
  state_->last_tick_due_us = tick_due_us;

  send_answers();
  state_->shared.callers.expire_disconnected(scene.tick());
  state_->shared.avatars.advance(scene.tick());
  state_->sampled.clear();
  advance_sessions(tick_due_us);
  if (state_->turns.empty() && state_->relaying.empty()) return scene.update_tracked_npcs();
  scene.refresh_views();

  std::optional<Sampler> sampler;
  if (truth != nullptr) sampler.emplace(*truth, scope, scene.tick(), scene.bounds());
  run_frame_pass(state_->shared, state_->turns, tick_due_us, sampler ? &*sampler : nullptr);
  state_->collect_counts();
  for (const Turn& turn : state_->turns) {
    if (turn.closing) {
      close(turn.client, *turn.closing);
    } else {
      state_->note_sample_wanted(*turn.session);
    }
  }
}

// Does all that needs more than one session's own state, and lists the clients whose turn it is.
void Stream::advance_sessions(std::int64_t tick_due_us) {
  constexpr ClientId kPrefetchAhead = 4;
  const std::vector<std::unique_ptr<Session>>& sessions = state_->sessions;
  state_->turns.clear();
  for (ClientId client = 0; client < sessions.size(); ++client) {
    if (const ClientId coming = client + kPrefetchAhead;
        coming < sessions.size() && sessions[coming]) {
      sessions[coming]->prefetch();
    }
    Session* session = sessions[client].get();
    if (session == nullptr) continue;
    if (const auto closing = session->advance(tick_due_us)) {
      close(client, *closing);
      continue;
    }
    if (session->take_turn()) {
      state_->turns.push_back({session, client});
    } else {
      state_->note_sample_wanted(*session);
    }
    if (session->has_more_to_relay() && std::ranges::count(state_->relaying, client) == 0) {
      state_->relaying.push_back(client);
    }
  }
}

bool Stream::relay_some() {
  std::deque<ClientId>& relaying = state_->relaying;
  if (relaying.empty()) return false;
  const ClientId client = relaying.front();
  relaying.pop_front();
  if (Session* session = state_->sessions[client].get(); session && session->has_more_to_relay()) {
    if (const auto closing = session->relay_some()) {
      close(client, *closing);
    } else if (session->has_more_to_relay()) {
      relaying.push_back(client);
    }
  }
  state_->collect_counts();
  return !relaying.empty();
}

void Stream::for_each_npc(const std::function<void(glm::vec3)>& visit) const {
  const Scene& scene = *state_->shared.scene;
  scene.replicas().for_each(
      [&](const Replica& npc) { visit(proto::position_at(npc.anchor, scene.tick())); });
}

bool Stream::wants_truth() const { return !state_->sampled.empty(); }

// Each view that wants a sample searches the squares for its own, so their number is limited.
proto::TruthScope Stream::truth_scope() const {
  constexpr std::size_t kSquaresMax = 256;
  return state_->sampled.size() <= kSquaresMax ? state_->sampled : proto::TruthScope();
}

Avatars& Stream::avatars() { return state_->shared.avatars; }
const Counters& Stream::counters() const { return state_->shared.counters; }
std::size_t Stream::client_count() const {
  return state_->sessions.size() - state_->free_ids.size();
}
std::size_t Stream::directed_avatar_count() const {
  return state_->shared.avatars.directed_count();
}
std::size_t Stream::relayed_view_count() const {
  std::size_t views = 0;
  for (const auto& session : state_->sessions) views += session ? session->relayed_view_count() : 0;
  return views;
}
std::size_t Stream::npc_capacity() const { return state_->shared.scene->replicas().capacity(); }
std::size_t Stream::tracked_count() const {
  return state_->shared.scene->visibility().tracked_count();
}

}  // namespace townsfolk::stream
