#include "server/app/cluster/district_run.h"

#include <algorithm>

#include "server/cluster/persistence/checkpoint.h"
#include "server/cluster/replication/neighbours.h"
#include "server/net/system.h"

namespace townsfolk::app {
namespace {

using cluster::DistrictId;

constexpr proto::Tick kFringeEveryTicks = 2;
// Players further off than this are out of sight of all but strays.
constexpr float kPlayerReachM = 2 * cluster::kMapCellM;
// One who is handed on is nowhere until it is taken in. So nobody is, while the log or the other
// district is this late.
constexpr std::int64_t kHandOverLateUs = 250'000;
constexpr std::int64_t kCalendarsAgreeMs = 1'000;
// A district that is further ahead than this does not wait for the others: they skip to it.
constexpr proto::Tick kAheadTicksMax = 100;
constexpr float kPhaseSmoothing = 1.0F / proto::kTicksPerSecond;

}  // namespace

DistrictRun::DistrictRun(cluster::Member& member, cluster::JetStreamWorker& worker, Terms terms,
                         const TownMaker& make, const sim::Options& options)
    : member_(member),
      worker_(worker),
      terms_(terms),
      district_(options.district.value()),
      town_(make, options, net::now_us),
      keeps_creatures_(terms.district == sim::kFirstDistrict && town_.simulation().world().life),
      feed_(member.world_summary, terms.district, terms.epoch),
      detail_shedder_(options.full_detail_npcs_max < world::kNpcsMax),
      heartbeat_{.district = terms.district, .epoch = terms.epoch, .guarded = terms.guarded} {
  subscribe();
}

void DistrictRun::subscribe() {
  const cluster::Subjects& subjects = member_.subjects;
  const auto listen = [this](const std::string& subject, Kind kind) {
    subscriptions_.push_back(member_.nats->subscribe(subject, inbox_.handler(kind)));
  };
  listen(subjects.of("watch"), Kind::kWatch);
  listen(subjects.of("ask", district_.id), Kind::kAsks);
  listen(subjects.of("fringe", district_.id), Kind::kFringe);
  listen(subjects.of("full"), Kind::kFullPlaces);
  for (DistrictId other = 0; other < district_.layout.count(); ++other) {
    const bool touches = district_.layout.touch(other, district_.id);
    if (touches || keeps_creatures_) listen(subjects.of("players", other, "*"), Kind::kPlayers);
  }
}

bool DistrictRun::minds(const proto::PlaceAvatar& player) const {
  return keeps_creatures_ || district_.outside_m(player.position) <= kPlayerReachM;
}

void DistrictRun::read(Kind kind, const std::string& bytes) {
  const auto is_another = [&](DistrictId other) {
    return other < district_.layout.count() && other != district_.id;
  };
  if (kind == Kind::kWatch) {
    auto watch = cluster::try_decode<cluster::WatchRequest>(bytes);
    if (watch) cell_watchers_.hear(*std::move(watch), tick_);
  } else if (kind == Kind::kPlayers) {
    const auto update = cluster::try_decode<cluster::PlayerUpdate>(bytes);
    if (update)
      players_.hear(*update, tick_, [this](const auto& one) { return minds(one); }, commands_);
  } else if (kind == Kind::kAsks) {
    const auto asks = cluster::try_decode<cluster::RequestBatch>(bytes);
    if (asks && sure_ && asks->epoch == terms_.epoch && member_.clock_us() < asks->until_us) {
      desk_.take(*asks, cluster_status_, tick_, commands_);
    }
  } else if (kind == Kind::kFringe) {
    auto update = cluster::try_decode<cluster::BorderUpdate>(bytes);
    if (update && is_another(update->district))
      border_.hear(update->district, std::move(update->fringe));
  } else if (const auto update = cluster::try_decode<cluster::FullPlaces>(bytes)) {
    if (is_another(update->district)) border_.hear_of_full_places(update->district, update->places);
  }
}

// Gives the tick that the town should be at as this one of the stream ends.
proto::Tick DistrictRun::follow_town_clock() {
  cluster::TownClock& town_clock = cluster_status_.town_clock;
  const sim::Simulation& town = town_.simulation();
  const std::int64_t day_ticks = town.world().clock.ticks_per_day;
  const proto::Tick ahead = town.current_tick() - town_clock.town_tick_at(tick_);
  if (ahead > (town_clock.paused ? 0 : kAheadTicksMax)) {
    town_clock.moment = town_clock.moment_at(town_clock.town_tick + ahead, day_ticks);
    town_clock.town_tick += ahead;
    member_.membership.hear(town_clock);
  }
  town_.set_pace({town_clock.paused, town_clock.speed});
  const proto::Tick target = town_clock.town_tick_at(tick_);
  town_.skip_towards(target);
  if (std::abs(town_clock.moment_at(town.current_tick(), day_ticks).ms - town.now().ms) >
      kCalendarsAgreeMs) {
    town_.set_clock(
        cluster::game_time_of(town_clock.moment_at(town.current_tick() + 1, day_ticks)));
  }
  return target;
}

// By a request, or because this district cannot keep up.
void DistrictRun::set_town_clock_if_changed() {
  const Pace pace = town_.pace();
  const bool changed =
      desk_.take_town_clock_change() || (sure_ && pace.speed != cluster_status_.town_clock.speed);
  if (changed) {
    const sim::Simulation& town = town_.simulation();
    cluster_status_.town_clock = {std::max(tick_, cluster_status_.town_clock.set_at + 1),
                                  town.current_tick(), town.now(), pace.paused, pace.speed};
    member_.membership.hear(cluster_status_.town_clock);
  }
  worker_.note_progress(cluster_status_.town_clock, border_.next_id());
  if (changed) worker_.renew();
}

DistrictRun::Round DistrictRun::run_round(proto::Tick tick, bool lease_is_sure) {
  const std::int64_t started_us = net::now_us();
  tick_ = tick;
  sure_ = lease_is_sure;
  cluster_status_ = member_.cluster_status();
  Round round;
  const proto::Tick target = follow_town_clock();
  border_.admit_waiting();
  for (cluster::LogEntry& log_entry : worker_.take_arrivals()) {
    round.arrived += log_entry.travellers.size();
    cluster::apply_log_entry(std::move(log_entry), member_.config.generation, border_, commands_);
  }
  for (const auto& [kind, bytes] : inbox_.take_all()) read(kind, bytes);
  players_.forget_expired(tick, commands_);
  cell_watchers_.advance(tick, commands_);
  detail_shedder_.add_command(town_.simulation().detail(), commands_);

  round.reports =
      town_.advance_to(tick, target, std::exchange(commands_, {}), cell_watchers_.wants_truth());
  cluster::LogBatch log_entries(district_.id, district_.layout.count(),
                                town_.simulation().current_tick());
  for (const TickReport& report : round.reports) {
    feed_.apply(report.changes);
    desk_.note_outcomes(report.changes.outcomes, log_entries);
  }
  // Travellers go first, so that they are there for the other district's next tick.
  round.left = send_off(log_entries);
  for (cluster::LogEntry& log_entry : log_entries.take()) worker_.send(std::move(log_entry));
  set_town_clock_if_changed();
  publish(round.reports.back());
  send_heartbeat(round.reports);
  desk_.send_replies(worker_, tick);
  tell_neighbours();

  for (TickReport& report : round.reports) report.changes = {};
  round.reports.back().truth.reset();
  round.strain = detail_shedder_.note_tick(net::now_us() - started_us, town_.simulation().detail());
  return round;
}

void DistrictRun::publish(const TickReport& last) {
  const cluster::Subjects& subjects = member_.subjects;
  feed_.publish(tick_, [&](const cluster::CellUpdate& update) {
    member_.nats->publish(subjects.of("cell", update.cell), cluster::encode(update));
  });
  if (!last.truth) return;
  cell_watchers_.share_truth(
      *last.truth, tick_, [&](std::uint64_t gateway, const cluster::TruthUpdate& update) {
        member_.nats->publish(subjects.of("truth", gateway), cluster::encode(update));
      });
}

std::uint32_t DistrictRun::send_off(cluster::LogBatch& log_entries) {
  const cluster::JetStreamWorker::Report log = worker_.report();
  const bool is_safe =
      sure_ && member_.nats->is_connected() && (log.waiting == 0 || log.lag_us < kHandOverLateUs);
  sim::DistrictSet open;
  for (DistrictId to = 0; to < district_.layout.count() && is_safe; ++to) {
    open[to] = net::now_us() - member_.membership.sure_at_us(to) < kHandOverLateUs;
  }
  auto leaving = border_.send_off(open);
  for (auto& [to, traveller] : leaving) {
    desk_.note_departure(traveller, tick_);
    log_entries.add(to, std::move(traveller));
  }
  return leaving.size();
}

void DistrictRun::tell_neighbours() {
  if (tick_ - fringe_told_at_ < kFringeEveryTicks) return;
  fringe_told_at_ = tick_;
  const sim::BorderReport fringe = border_.take_border_report();
  if (district_.layout.count() == 1) return;
  for (DistrictId other = 0; other < district_.layout.count(); ++other) {
    if (other == district_.id || !district_.layout.touch(other, district_.id)) continue;
    const cluster::BorderUpdate update{district_.id,
                                       sim::share_of_report(fringe, {district_.layout, other})};
    member_.nats->publish(member_.subjects.of("fringe", other), cluster::encode(update));
  }
  if (tick_ - places_told_at_ < proto::kTicksPerSecond) return;
  places_told_at_ = tick_;
  member_.nats->publish(member_.subjects.of("full"),
                        cluster::encode(cluster::FullPlaces{district_.id, border_.full_places()}));
}

void DistrictRun::send_heartbeat(std::span<const TickReport> reports) {
  for (const TickReport& report : reports) {
    for (std::size_t phase = 0; phase < report.phase_us.size(); ++phase) {
      float& mean_ms = heartbeat_.phase_ms[phase];
      mean_ms += (static_cast<float>(report.phase_us[phase]) / 1000 - mean_ms) * kPhaseSmoothing;
    }
    if (!report.has_counters) continue;
    heartbeat_.indoors = report.counters.indoors;
    heartbeat_.walking = report.counters.crowd.walking;
  }
  heartbeat_.tick = tick_;
  heartbeat_.sure = sure_ && !leaving_;
  heartbeat_.clock_us = member_.clock_us();
  heartbeat_.town_clock = cluster_status_.town_clock;
  heartbeat_.npcs = border_.npc_count();
  heartbeat_.spawned = border_.spawned_count();
  member_.nats->publish(member_.subjects.of("pulse"), cluster::encode(heartbeat_));
}

}  // namespace townsfolk::app
