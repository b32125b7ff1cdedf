#include "server/stream/stream.h"

#include <fmt/core.h>

#include <utility>

#include "server/stream/replies.h"
#include "server/stream/session.h"

namespace townsfolk::stream {
namespace {

// After a longer gap between ticks, clients' messages arrive in a heap through no fault of theirs.
constexpr std::int64_t kStallUs = 1'000'000;
constexpr proto::Tick kAfterStallTicks = 2 * proto::kTicksPerSecond;

absl::Status check_welcome_fits(const proto::WorldInfo& world) {
  std::string welcome;
  append_welcome(world, {~0ULL, ~0U, ~0U}, welcome);
  if (welcome.size() <= proto::kServerMessageBytesMax) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format(
      "the names of the roles, activities and animations take {} bytes, and clients can be sent "
      "{}: use fewer or shorter names",
      welcome.size(), proto::kServerMessageBytesMax));
}

}  // namespace

struct Stream::State {
  State(const proto::WorldInfo& world, const aoi::Bounds& bounds, aoi::Interest interest,
        Options given)
      : options(std::move(given)),
        scene(world, bounds, std::move(interest), counters),
        shared{scene, counters, options.give_command, options.on_request, options.epoch} {}

  Options options;
  Counters counters;
  Scene scene;
  Shared shared;
  // By client. Null where the id is free.
  std::vector<std::unique_ptr<Session>> sessions;
  std::vector<ClientId> free_ids;
  bool wants_truth = false;
  std::optional<std::int64_t> last_tick_due_us;
  proto::Tick limit_rate_from = 0;

  bool stalled(std::int64_t now_us) const {
    return last_tick_due_us && now_us - *last_tick_due_us > kStallUs;
  }
};

absl::StatusOr<std::unique_ptr<Stream>> Stream::create(const proto::WorldInfo& world,
                                                       Options options) {
  if (absl::Status status = check_welcome_fits(world); !status.ok()) return status;
  const aoi::Bounds bounds{world.low.x - kBoundsApronM, world.low.z - kBoundsApronM,
                           world.high.x + kBoundsApronM, world.high.z + kBoundsApronM};
  absl::StatusOr<aoi::Interest> interest = aoi::Interest::create({bounds, proto::kViewMarginM});
  if (!interest.ok()) return interest.status();
  return std::unique_ptr<Stream>(
      new Stream(std::make_unique<State>(world, bounds, *std::move(interest), std::move(options))));
}

Stream::Stream(std::unique_ptr<State> state) : state_(std::move(state)) {}
Stream::~Stream() = default;

std::optional<ClientId> Stream::connect(Link& link, bool trusted) {
  if (client_count() >= state_->options.clients_max) {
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
  state_->sessions[client] = std::make_unique<Session>(client, link, trusted, state_->shared);
  return client;
}

void Stream::receive(ClientId client, std::string_view bytes, std::int64_t now_us) {
  const bool limit_rate =
      !state_->stalled(now_us) && state_->scene.tick() >= state_->limit_rate_from;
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

void Stream::answer(const Asker& asker, std::string_view framed) {
  if (asker.client >= state_->sessions.size() || !state_->sessions[asker.client]) return;
  state_->sessions[asker.client]->add_answer(asker.avatar, framed);
}

void Stream::reload(std::unique_ptr<Stream> successor) {
  for (ClientId client = 0; client < state_->sessions.size(); ++client) {
    if (!state_->sessions[client]) continue;
    close(client, {proto::CloseReason::kWorldReloaded, "the world was reloaded: connect again"});
  }
  successor->state_->counters = state_->counters;
  successor->state_->shared.last_avatar = state_->shared.last_avatar;
  state_ = std::move(successor->state_);
}

void Stream::close(ClientId client, const proto::Closing& closing) {
  std::exchange(state_->sessions[client], nullptr)->close(closing);
  state_->free_ids.push_back(client);
  count(closing);
}

void Stream::count(const proto::Closing& closing) {
  ++state_->counters.closes[static_cast<std::size_t>(closing.reason)];
  const bool turned_out = closing.reason != proto::CloseReason::kDisconnected &&
                          closing.reason != proto::CloseReason::kServerStopping &&
                          closing.reason != proto::CloseReason::kWorldReloaded;
  if (turned_out && state_->options.on_close) state_->options.on_close(closing);
}

void Stream::apply(const proto::Changes& changes) { state_->scene.apply(changes); }

void Stream::set_calendar_speed(std::uint32_t speed) { state_->scene.set_calendar_speed(speed); }

void Stream::send_frames(std::int64_t tick_due_us, const proto::Truth* truth) {
  Scene& scene = state_->scene;
  if (state_->stalled(tick_due_us)) state_->limit_rate_from = scene.tick() + kAfterStallTicks;
  state_->last_tick_due_us = tick_due_us;

  scene.refresh_views();
  std::optional<Sampler> sampler;
  if (truth != nullptr) sampler.emplace(*truth, scene.tick(), scene.bounds());
  state_->wants_truth = false;
  for (ClientId client = 0; client < state_->sessions.size(); ++client) {
    Session* session = state_->sessions[client].get();
    if (session == nullptr) continue;
    if (const auto closing = session->advance(tick_due_us, sampler ? &*sampler : nullptr)) {
      close(client, *closing);
    } else {
      state_->wants_truth |= session->wants_sample();
    }
  }
}

void Stream::for_each_npc(const std::function<void(glm::vec3)>& visit) const {
  for (const Npc& npc : state_->scene.population().all()) {
    if (npc.cell != kNone) visit(proto::position_at(npc.anchor, state_->scene.tick()));
  }
}

bool Stream::wants_truth() const { return state_->wants_truth; }
const Counters& Stream::counters() const { return state_->counters; }
std::size_t Stream::client_count() const {
  return state_->sessions.size() - state_->free_ids.size();
}
std::size_t Stream::tracked_count() const { return state_->scene.slots_in_use(); }

}  // namespace townsfolk::stream
