#include "server/cluster/gateway/gateway.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/cluster/replication/cell_watchers.h"

namespace townsfolk::cluster {
namespace {

// The gateway waits this long for a late district, and then shows the tick without it.
constexpr proto::Tick kLateTicksMax = 3;
// After a stall, the stream is given at most this many of the ticks that it missed.
constexpr proto::Tick kCaughtUpTicksMax = 32;
constexpr proto::Tick kWatchEveryTicks = 10;
constexpr std::int64_t kCalendarJumpMs = 1'000;
constexpr double kLagSmoothing = 0.05;

}  // namespace

Gateway::Gateway(Member& member, const host::Host& host, stream::Options options, bool has_keys)
    : member_(member),
      environment_(host.environment()),
      grid_(member.world_summary.grid()),
      layout_(member.world_summary.layout()),
      status_(member.cluster_status()),
      tick_(member.membership.clock().tick_at(environment_.now_us())),
      town_clock_(status_.town_clock),
      cells_(grid_, {[this](Cell cell) { watch(cell); }, [this](Cell cell) { unwatch(cell); },
                     [this](Cell cell) { return is_ready(cell); }}),
      stream_(make_stream(std::move(options), has_keys)),
      backend_(member, requests_, avatars_.own(), merger_, status_, tick_),
      frames_(host, *stream_) {
  apply(tick_);
  const auto listen = [this](const std::string& subject, Nats::Handler handler) {
    subscriptions_.push_back(member_.nats->subscribe(subject, std::move(handler)));
  };
  const Subjects& subjects = member.subjects;
  listen(subjects.of("cell", kWorldCell), inbox_.handler(Kind::kCell));
  listen(subjects.of("truth", member.number), inbox_.handler(Kind::kTruth));
  listen(subjects.of("reply", member.number), inbox_.handler(Kind::kReplies, [this] { wake(); }));
  member.on_heartbeat([this] { wake(); });
}

Gateway::~Gateway() { member_.on_heartbeat(nullptr); }

std::unique_ptr<stream::Stream> Gateway::make_stream(stream::Options options, bool has_keys) {
  options.admit = [this, has_keys, admit = options.admit](std::string_view token, bool local) {
    if (has_keys || std::ranges::none_of(status_.heartbeats, &Heartbeat::guarded)) {
      return admit(token, local);
    }
    return absl::StatusOr<proto::Grant>(absl::UnauthenticatedError(
        "the town asks for tokens, and this gateway has no key to check them by: start it with "
        "--key-file"));
  };
  options.guest_id_count = kGuestIdsPerGateway;
  options.first_guest_id += member_.number % kGuestIdBlocks * kGuestIdsPerGateway;
  options.give_command = [this](const proto::Command& command) { submit(command); };
  options.on_request = [this](const stream::RequestTicket& sender, const v1::Request& request) {
    requests_.handle(sender.ticket, request);
    wake();
  };
  auto made = stream::Stream::create(member_.world_summary.info, std::move(options));
  if (!made.ok()) throw ClusterError(std::string(made.status().message()));
  return *std::move(made);
}

// Any thread may call it.
void Gateway::wake() {
  if (!woken_.exchange(true)) environment_.post([this] { poll(); });
}

void Gateway::submit(const proto::Command& command) {
  if (const auto* avatar = std::get_if<proto::PlaceAvatar>(&command)) {
    avatars_.place(*avatar, tick_);
  } else if (const auto* removal = std::get_if<proto::RemoveAvatar>(&command)) {
    avatars_.remove(removal->avatar, tick_);
  } else if (const auto* order = std::get_if<proto::Order>(&command)) {
    backend_.submit(*order);
    wake();
  }
}

void Gateway::watch(Cell cell) {
  subscriptions_by_cell_[cell] = {
      member_.nats->subscribe(member_.subjects.of("cell", cell), inbox_.handler(Kind::kCell)),
      avatars_.watch(cell)};
  new_cells_.push_back(cell);
  watch_changed_ = true;
}

void Gateway::unwatch(Cell cell) {
  subscriptions_by_cell_.erase(cell);
  merger_.forget(cell);
  watch_changed_ = true;
}

// Whether there is nothing more to wait for: the cell has a copy, or its district is silent.
bool Gateway::is_ready(Cell cell) const {
  const DistrictId district = layout_.at(grid_.centre_of(cell));
  return !status_.live[district] || merger_.has_copy(cell, district);
}

void Gateway::poll() {
  woken_ = false;
  // The status is read first. All that a district sent before its heartbeat is then in the inbox.
  status_ = member_.cluster_status();
  read_inbox();
  avatars_.read_inbox(tick_);
  const proto::Tick before = tick_;
  const proto::Tick last = tick_to_show();
  if (last > before) {
    frames_.begin_pass();
    update_live_districts();
    for (proto::Tick tick = std::max(before + 1, last - kCaughtUpTicksMax); tick <= last; ++tick) {
      apply(tick);
    }
    send_frames(last - before);
  }
  publish();
}

void Gateway::read_inbox() {
  for (const auto& [kind, bytes] : inbox_.take_all()) {
    if (kind == Kind::kCell) {
      auto update = try_decode<CellUpdate>(bytes);
      if (!update || update->district >= layout_.count() ||
          !update->suits(member_.world_summary.info))
        continue;
      updates_[update->tick].push_back(*std::move(update));
    } else if (kind == Kind::kReplies) {
      if (const auto replies = try_decode<ReplyBatch>(bytes)) backend_.receive(*replies);
    } else if (const auto part = try_decode<TruthUpdate>(bytes)) {
      Sample& sample = samples_[part->tick];
      sample.truth.insert(sample.truth.end(), part->npcs.begin(), part->npcs.end());
      sample.complete[part->district] = part->last_part;
    }
  }
}

// Returns the last tick that every live district has sent, unless one of them is too late.
proto::Tick Gateway::tick_to_show() const {
  const proto::Tick due = member_.membership.clock().tick_at(environment_.now_us());
  proto::Tick sent = status_.live.any() ? due : 0;
  for (const Heartbeat& heartbeat : status_.heartbeats) {
    if (status_.live[heartbeat.district] && heartbeat.epoch > 0)
      sent = std::min(sent, heartbeat.tick);
  }
  return std::max(sent, due - kLateTicksMax);
}

void Gateway::update_live_districts() {
  for (DistrictId district = 0; district < layout_.count(); ++district) {
    const Heartbeat& heartbeat = status_.heartbeats[district];
    merger_.note_epoch(district, heartbeat.epoch, tick_);
    if (live_[district] == status_.live[district]) continue;
    if (live_[district]) {
      merger_.halt(district, std::min(heartbeat.tick, tick_));
      environment_.log.warning(fmt::format("district {} is silent", district));
    } else {
      environment_.log.info(fmt::format("district {} is running", district));
    }
  }
  live_ = status_.live;
}

void Gateway::apply(proto::Tick tick) {
  tick_ = tick;
  for (; !updates_.empty() && updates_.begin()->first <= tick; updates_.erase(updates_.begin())) {
    for (CellUpdate& update : updates_.begin()->second) {
      if (cells_.watches(update.cell)) merger_.take(std::move(update), tick);
    }
  }
  const std::int64_t day_ticks = member_.world_summary.ticks_per_day();
  const TownClock before = town_clock_;
  if (status_.town_clock.set_at <= tick) town_clock_ = status_.town_clock;
  const proto::Tick town_tick = town_clock_.town_tick_at(tick);
  const schedule::Moment now = town_clock_.moment_at(town_tick, day_ticks);
  proto::Changes changes{tick, game_time_of(now), avatars_.take_commands(tick)};
  if (std::abs(now.ms - before.moment_at(before.town_tick_at(tick), day_ticks).ms) >
      kCalendarJumpMs) {
    changes.commands.emplace_back(proto::SetClock{changes.time});
  }
  merger_.finish_tick(live_, changes);
  stream_->apply(changes);
  stream_->set_calendar_speed(town_clock_.paused ? 0 : town_clock_.speed);
}

void Gateway::send_frames(proto::Tick ticks) {
  const std::int64_t due_us = member_.membership.clock().due_us(tick_);
  lag_s_ += (static_cast<double>(environment_.now_us() - due_us) / 1e6 - lag_s_) * kLagSmoothing;
  auto sample = samples_.extract(tick_);
  samples_.erase(samples_.begin(), samples_.lower_bound(tick_));
  const bool is_complete =
      sample && sample.mapped().complete.count() == layout_.count() && merger_.is_in_step();
  if (is_complete) merger_.add_in_transit(tick_, sample.mapped().truth);
  frames_.send(ticks, due_us, is_complete ? &sample.mapped().truth : nullptr);
}

// Avatars are sent first, because an order is checked against where its avatar has just moved.
void Gateway::publish() {
  avatars_.publish(tick_);
  backend_.advance();
  stream_->send_answers();
  requests_.advance(tick_);
  const bool needs_copies = !merger_.is_in_step() && tick_ - watch_sent_at_ > kLateTicksMax;
  if (watch_changed_ || needs_copies || (stream_->wants_truth() && !truth_requested_) ||
      tick_ - watch_sent_at_ >= kWatchEveryTicks) {
    send_watch();
  }
}

void Gateway::send_watch() {
  WatchRequest watch{member_.number, member_.clock_us(), cells_.cells(),
                     std::exchange(new_cells_, {}), stream_->wants_truth()};
  // A missing copy may be on its way, so it is not requested again at once.
  if (tick_ - copies_requested_at_ > kLateTicksMax) {
    copies_requested_at_ = tick_;
    std::ranges::copy(merger_.out_of_step(), std::back_inserter(watch.copies_wanted));
    std::ranges::copy_if(watch.cells, std::back_inserter(watch.copies_wanted),
                         [this](Cell cell) { return !is_ready(cell); });
  }
  member_.nats->publish(member_.subjects.of("watch"), encode(watch));
  watch_changed_ = false;
  truth_requested_ = watch.wants_truth;
  watch_sent_at_ = tick_;
}

void Gateway::measure(std::vector<sim::Metric>& measures) const {
  using enum sim::Metric::Kind;
  const auto add = [&](std::string_view name, std::string_view help, sim::Metric::Kind kind,
                       auto value) {
    measures.push_back({name, help, kind, static_cast<double>(value)});
  };
  const Nats& nats = *member_.nats;
  add("nats_connected", "1 while there is a connection to NATS", kGauge, nats.is_connected());
  add("nats_reconnects_total", "Times that it was made again", kCounter, nats.reconnects());
  add("published_bytes_total", "Bytes published to NATS, but for JetStream", kCounter,
      nats.published_bytes());
  add("districts", "Districts of the town", kGauge, layout_.count());
  add("districts_silent", "Districts that have not been heard for a second", kGauge,
      layout_.count() - status_.live.count());
  add("gateway_cells", "Map cells that this process's clients are near", kGauge,
      cells_.cell_count());
  add("gateway_lag_seconds", "From when a tick is due until its frames are begun, smoothed", kGauge,
      lag_s_);
  add("gateway_gaps_total", "Times that a cell's messages had a gap", kCounter, merger_.gaps());
  add("gateway_copies_total", "Fresh copies of cells that have come", kCounter, merger_.copies());
}

}  // namespace townsfolk::cluster
