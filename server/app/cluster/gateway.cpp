#include "server/app/cluster/gateway.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/app/log.h"
#include "server/cluster/replication/cell_watchers.h"

namespace townsfolk::app {
namespace {

using cluster::Cell;

// A tick is shown without a district that is later than this.
constexpr proto::Tick kPatienceTicks = 3;
// After a longer stall, the ticks between are left out.
constexpr proto::Tick kCaughtUpTicksMax = 32;
constexpr proto::Tick kWatchEveryTicks = 10;
constexpr std::int64_t kCalendarJumpMs = 1'000;
constexpr double kLagSmoothing = 0.05;

}  // namespace

Gateway::Gateway(cluster::Member& member, Shell& shell, Metrics& metrics,
                 float player_speed_max_m_s)
    : member_(member),
      shell_(shell),
      metrics_(metrics),
      grid_(member.world_summary.grid()),
      layout_(member.world_summary.layout()),
      cluster_status_(member.cluster_status()),
      tick_(member.membership.clock().tick_at(net::now_us())),
      town_clock_(cluster_status_.town_clock),
      cell_subscriptions_(grid_,
                          {[this](Cell cell) { watch(cell); }, [this](Cell cell) { unwatch(cell); },
                           [this](Cell cell) { return is_at_hand(cell); }}),
      stream_([&] {
        auto made =
            stream::Stream::create(member.world_summary.info, stream_options(player_speed_max_m_s));
        if (!made.ok()) throw cluster::ClusterError(std::string(made.status().message()));
        return *std::move(made);
      }()),
      players_(member, cell_subscriptions_, stream_->avatars()),
      desk_(member, *stream_, players_.own(), merger_, cluster_status_) {
  apply(tick_);
  const auto listen = [this](const std::string& subject, cluster::Nats::Handler handler) {
    subscriptions_.push_back(member_.nats->subscribe(subject, std::move(handler)));
  };
  const cluster::Subjects& subjects = member.subjects;
  listen(subjects.of("cell", cluster::kWorldCell), inbox_.handler(Kind::kCell));
  listen(subjects.of("truth", member.number), inbox_.handler(Kind::kTruth));
  listen(subjects.of("reply", member.number), inbox_.handler(Kind::kReplies, [this] { wake(); }));
  member.on_heartbeat([this] { wake(); });
}

Gateway::~Gateway() { member_.on_heartbeat(nullptr); }

stream::Options Gateway::stream_options(float player_speed_max_m_s) {
  stream::Options options = shell_.stream_options();
  options.player_speed_max_m_s = player_speed_max_m_s;
  options.admit = [this, admit = options.admit](std::string_view token, bool local) {
    if (shell_.security().has_keys() ||
        std::ranges::none_of(cluster_status_.heartbeats, &cluster::Heartbeat::guarded)) {
      return admit(token, local);
    }
    return absl::StatusOr<proto::Grant>(absl::UnauthenticatedError(
        "the town asks for tokens, and this gateway has no key to check them by: start it with "
        "--key-file"));
  };
  options.guest_id_count = cluster::kGuestIdsPerGateway;
  options.first_guest_id += member_.number % cluster::kGuestIdBlocks * cluster::kGuestIdsPerGateway;
  options.give_command = [this](const proto::Command& command) { take(command); };
  options.on_request = [this](const stream::RequestTicket& asker, const v1::Request& request) {
    desk_.take(asker, request);
    wake();
  };
  options.on_close = [this](const proto::Closing& closing) {
    log_closing(closing, close_warnings_);
  };
  return options;
}

// Any thread may call it.
void Gateway::wake() {
  if (!woken_.exchange(true)) shell_.network().post([this] { pump(); });
}

void Gateway::take(const proto::Command& command) {
  if (const auto* avatar = std::get_if<proto::PlaceAvatar>(&command)) {
    players_.place(*avatar, tick_);
  } else if (const auto* removal = std::get_if<proto::RemoveAvatar>(&command)) {
    players_.remove(removal->avatar, tick_);
  } else if (const auto* order = std::get_if<proto::Order>(&command)) {
    desk_.take(*order);
    wake();
  }
}

void Gateway::watch(Cell cell) {
  nats_cell_subscriptions_[cell] = {
      member_.nats->subscribe(member_.subjects.of("cell", cell), inbox_.handler(Kind::kCell)),
      players_.watch(cell)};
  new_cells_.push_back(cell);
  watch_changed_ = true;
}

void Gateway::unwatch(Cell cell) {
  nats_cell_subscriptions_.erase(cell);
  merger_.forget(cell);
  watch_changed_ = true;
}

bool Gateway::is_at_hand(Cell cell) const {
  const cluster::DistrictId district = layout_.at(grid_.centre_of(cell));
  return !cluster_status_.live[district] || merger_.has_copy(cell, district);
}

void Gateway::pump() {
  woken_ = false;
  // In this order: all that a district sent before its heartbeat is then in the inbox.
  cluster_status_ = member_.cluster_status();
  read_inbox();
  players_.read_inbox(tick_);
  const proto::Tick before = tick_;
  const proto::Tick last = tick_to_show();
  if (last > before) {
    const std::int64_t started_us = net::now_us();
    if (relaying_) metrics_.record_stream_pass(pass_us_);
    note_silences();
    for (proto::Tick tick = std::max(before + 1, last - kCaughtUpTicksMax); tick <= last; ++tick) {
      apply(tick);
    }
    send_frames(last - before);
    pass_us_ = net::now_us() - started_us;
    if (!std::exchange(relaying_, true)) shell_.network().post([this] { relay(); });
  }
  tell_the_cluster();
}

void Gateway::read_inbox() {
  for (const auto& [kind, bytes] : inbox_.take_all()) {
    if (kind == Kind::kCell) {
      auto update = cluster::try_decode<cluster::CellUpdate>(bytes);
      if (!update || update->district >= layout_.count() ||
          !update->suits(member_.world_summary.info))
        continue;
      update_[update->tick].push_back(*std::move(update));
    } else if (kind == Kind::kReplies) {
      if (const auto replies = cluster::try_decode<cluster::ReplyBatch>(bytes))
        desk_.hear(*replies);
    } else if (const auto part = cluster::try_decode<cluster::TruthUpdate>(bytes)) {
      Sample& sample = samples_[part->tick];
      sample.truth.insert(sample.truth.end(), part->npcs.begin(), part->npcs.end());
      sample.whole[part->district] = part->last_part;
    }
  }
}

// The last that every live district has sent, as soon as it has.
proto::Tick Gateway::tick_to_show() const {
  const proto::Tick due = member_.membership.clock().tick_at(net::now_us());
  proto::Tick sent = cluster_status_.live.any() ? due : 0;
  for (const cluster::Heartbeat& heartbeat : cluster_status_.heartbeats) {
    if (cluster_status_.live[heartbeat.district] && heartbeat.epoch > 0)
      sent = std::min(sent, heartbeat.tick);
  }
  return std::max(sent, due - kPatienceTicks);
}

void Gateway::note_silences() {
  for (cluster::DistrictId district = 0; district < layout_.count(); ++district) {
    const cluster::Heartbeat& heartbeat = cluster_status_.heartbeats[district];
    merger_.note_epoch(district, heartbeat.epoch, tick_);
    if (live_[district] == cluster_status_.live[district]) continue;
    if (live_[district]) {
      merger_.halt(district, std::min(heartbeat.tick, tick_));
      log_warning(fmt::format("district {} is silent", district));
    } else {
      log_info(fmt::format("district {} is running", district));
    }
  }
  live_ = cluster_status_.live;
}

void Gateway::apply(proto::Tick tick) {
  tick_ = tick;
  for (; !update_.empty() && update_.begin()->first <= tick; update_.erase(update_.begin())) {
    for (cluster::CellUpdate& update : update_.begin()->second) {
      if (cell_subscriptions_.watches(update.cell)) merger_.take(std::move(update), tick);
    }
  }
  const std::int64_t day_ticks = member_.world_summary.ticks_per_day();
  const cluster::TownClock before = town_clock_;
  if (cluster_status_.town_clock.set_at <= tick) town_clock_ = cluster_status_.town_clock;
  const proto::Tick town_tick = town_clock_.town_tick_at(tick);
  const schedule::Moment now = town_clock_.moment_at(town_tick, day_ticks);
  proto::Changes changes{tick, cluster::game_time_of(now), players_.take_commands(tick)};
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
  lag_s_ += (static_cast<double>(net::now_us() - due_us) / 1e6 - lag_s_) * kLagSmoothing;
  const OverloadReport& overload = frame_shedder_.note_pass(pass_us_, ticks, tick_strain_);
  metrics_.record_overload(overload);
  stream_->set_ticks_per_frame(overload.ticks_per_frame);

  auto sample = samples_.extract(tick_);
  samples_.erase(samples_.begin(), samples_.lower_bound(tick_));
  const bool is_whole =
      sample && sample.mapped().whole.count() == layout_.count() && merger_.is_in_step();
  if (is_whole) merger_.add_in_transit(tick_, sample.mapped().truth);
  stream_->send_frames(due_us, is_whole ? &sample.mapped().truth : nullptr);
}

// A piece at a time, so that commands are read and answered meanwhile.
void Gateway::relay() {
  const std::int64_t started_us = net::now_us();
  relaying_ = stream_->relay_some();
  pass_us_ += net::now_us() - started_us;
  if (relaying_) {
    shell_.network().post([this] { relay(); });
  } else {
    metrics_.record_stream_pass(pass_us_);
  }
}

// Players go first, as a deed is judged by where its avatar has just moved to.
void Gateway::tell_the_cluster() {
  players_.publish(tick_);
  desk_.advance(tick_);
  const bool mending = !merger_.is_in_step() && tick_ - watch_sent_at_ > kPatienceTicks;
  if (watch_changed_ || mending || (stream_->wants_truth() && !told_wants_truth_) ||
      tick_ - watch_sent_at_ >= kWatchEveryTicks) {
    send_watch();
  }
}

void Gateway::send_watch() {
  cluster::WatchRequest watch{member_.number, member_.clock_us(), cell_subscriptions_.cells(),
                              std::exchange(new_cells_, {}), stream_->wants_truth()};
  // Only now and then for what was asked for before, since it may be on its way.
  if (tick_ - watch_asked_again_at_ > kPatienceTicks) {
    watch_asked_again_at_ = tick_;
    std::ranges::copy(merger_.out_of_step(), std::back_inserter(watch.copies_wanted));
    std::ranges::copy_if(watch.cells, std::back_inserter(watch.copies_wanted),
                         [this](Cell cell) { return !is_at_hand(cell); });
  }
  member_.nats->publish(member_.subjects.of("watch"), cluster::encode(watch));
  watch_changed_ = false;
  told_wants_truth_ = watch.wants_truth;
  watch_sent_at_ = tick_;
}

void Gateway::measure(std::vector<sim::Metric>& measures) const {
  using enum sim::Metric::Kind;
  const auto add = [&](std::string_view name, std::string_view help, sim::Metric::Kind kind,
                       auto value) {
    measures.push_back({name, help, kind, static_cast<double>(value)});
  };
  const cluster::Nats& nats = *member_.nats;
  add("nats_connected", "1 while there is a connection to NATS", kGauge, nats.is_connected());
  add("nats_reconnects_total", "Times that it was made again", kCounter, nats.reconnects());
  add("published_bytes_total", "Bytes published to NATS, but for JetStream", kCounter,
      nats.published_bytes());
  add("districts", "Districts of the town", kGauge, layout_.count());
  add("districts_silent", "Districts that have not been heard for a second", kGauge,
      layout_.count() - cluster_status_.live.count());
  add("gateway_cells", "Map cells that this process's clients are near", kGauge,
      cell_subscriptions_.cell_count());
  add("gateway_lag_seconds", "From when a tick is due until its frames are begun, smoothed", kGauge,
      lag_s_);
  add("gateway_gaps_total", "Times that a cell's messages had a gap", kCounter, merger_.gaps());
  add("gateway_copies_total", "Fresh copies of cells that have come", kCounter, merger_.copies());
}

}  // namespace townsfolk::app
