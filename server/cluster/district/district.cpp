#include "server/cluster/district/district.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "server/cluster/persistence/checkpoint.h"
#include "server/cluster/replication/neighbours.h"
#include "server/sim/district/value_sharing.h"

namespace townsfolk::cluster {
namespace {

// More ids than a district gives out between two renewals of its lease.
constexpr std::uint64_t kIdsSkippedAtTakeover = 4'096;
// A player further than this from the district is seen only by NPCs that have strayed out of it.
constexpr float kPlayerRangeM = 2 * kMapCellM;
// A calendar that differs from the cluster's by more than this is set again.
constexpr std::int64_t kCalendarToleranceMs = 1'000;
// A district that is further ahead than this does not wait for the others. They skip to its tick.
constexpr proto::Tick kAheadTicksMax = 100;

}  // namespace

District::District(const DistrictSettings& settings, JetStreamWorker& worker, DistrictId id,
                   const Lease& lease, JetStreamWorker::StoredDistrict stored)
    : context_{settings,
               settings.member,
               worker,
               {settings.member.world_summary.layout(), id},
               lease.stamp.epoch},
      has_creatures_(id == sim::kFirstDistrict && settings.world->life) {
  const store::Log& log = settings.host.environment().log;
  const bool is_new = stored.checkpoint.empty();
  restore(lease, std::move(stored));
  subscribe();
  store_.prepare();
  log.info(fmt::format("holding district {}, {}, with {} NPCs", id,
                       is_new ? "from its beginning" : "from its checkpoint",
                       border().npc_count()));
  for (const std::string& line : context_.simulation().reload_report().lines) log.info(line);
}

void District::restore(const Lease& lease, JetStreamWorker::StoredDistrict stored) {
  const store::Log& log = context_.settings.host.environment().log;
  Member& member = context_.member;
  if (stored.fell_back) {
    log.warning(
        fmt::format("JetStream has lost writes, as after a power cut, so district {} goes "
                    "on from the newest checkpoint that is whole, and the log",
                    context_.area.id));
  }
  WorldPointer former_world;
  if (stored.generation < member.config.generation) {
    log.info(fmt::format("bringing district {} over to the new world", context_.area.id));
    former_world =
        load_stored_world(member.archive, member.subjects, member.config.former_world_parts);
  }
  const auto make = [&](sim::Options options) {
    options.district = context_.area;
    return restore_district(member.config, context_.settings.world, former_world, options,
                            std::move(stored));
  };
  instance_ = context_.settings.host.add(make, sink_, store_);
  context_.instance = instance_.get();
  const std::uint64_t next_id =
      lease.next_id + kIdsSkippedAtTakeover * context_.area.layout.count();
  context_.border().skip_ids_to(std::min<std::uint64_t>(next_id, proto::kNoNpc));
}

void District::subscribe() {
  const Subjects& subjects = context_.member.subjects;
  const sim::District& area = context_.area;
  const auto listen = [this](const std::string& subject, Kind kind) {
    subscriptions_.push_back(context_.member.nats->subscribe(subject, inbox_.handler(kind)));
  };
  listen(subjects.of("watch"), Kind::kWatch);
  listen(subjects.of("ask", area.id), Kind::kRequests);
  listen(subjects.of("fringe", area.id), Kind::kBorder);
  listen(subjects.of("values"), Kind::kTownValues);
  listen(subjects.of("full"), Kind::kFullPlaces);
  for (DistrictId other = 0; other < area.layout.count(); ++other) {
    if (area.layout.touch(other, area.id) || has_creatures_) {
      listen(subjects.of("players", other, "*"), Kind::kPlayers);
    }
  }
}

void District::read(Kind kind, const std::string& bytes) {
  const auto is_another = [this](DistrictId other) {
    return other < context_.area.layout.count() && other != context_.area.id;
  };
  const auto is_relevant = [this](const proto::PlaceAvatar& player) {
    return has_creatures_ || context_.area.outside_m(player.position) <= kPlayerRangeM;
  };
  if (kind == Kind::kWatch) {
    auto watch = try_decode<WatchRequest>(bytes);
    if (watch) watchers_.hear(*std::move(watch), context_.tick);
  } else if (kind == Kind::kPlayers) {
    const auto update = try_decode<PlayerUpdate>(bytes);
    if (update) players_.hear(*update, context_.tick, is_relevant, commands_);
  } else if (kind == Kind::kRequests) {
    const auto batch = try_decode<RequestBatch>(bytes);
    if (batch && context_.lease_is_sure && batch->epoch == context_.epoch &&
        context_.member.clock_us() < batch->until_us) {
      requests_.receive(*batch, commands_);
    }
  } else if (kind == Kind::kBorder) {
    auto update = try_decode<BorderUpdate>(bytes);
    if (update && is_another(update->district)) {
      context_.border().hear(update->district, std::move(update->fringe));
    }
  } else if (kind == Kind::kTownValues) {
    context_.border().town_values().hear(std::as_bytes(std::span(bytes)));
  } else if (const auto full = try_decode<FullPlaces>(bytes); full && is_another(full->district)) {
    context_.border().hear_of_full_places(full->district, full->places);
  }
}

// Takes the cluster's pace and calendar. Returns the town's tick for the end of this round.
proto::Tick District::follow_town_clock() {
  TownClock& clock = context_.status.town_clock;
  host::PacedSimulation& paced = instance_->town();
  const sim::Simulation& town = paced.simulation();
  const std::int64_t day_ticks = town.world().clock.ticks_per_day;
  const proto::Tick ahead = town.current_tick() - clock.town_tick_at(context_.tick);
  if (ahead > (clock.paused ? 0 : kAheadTicksMax)) {
    clock.moment = clock.moment_at(clock.town_tick + ahead, day_ticks);
    clock.town_tick += ahead;
    context_.member.membership.hear(clock);
  }
  paced.set_pace({clock.paused, clock.speed});
  const proto::Tick target = clock.town_tick_at(context_.tick);
  context_.settings.totals.ticks_skipped += paced.skip_towards(target);
  if (std::abs(clock.moment_at(town.current_tick(), day_ticks).ms - town.now().ms) >
      kCalendarToleranceMs) {
    paced.set_clock(game_time_of(clock.moment_at(town.current_tick() + 1, day_ticks)));
  }
  return target;
}

void District::run_round(proto::Tick tick, bool lease_is_sure, bool releasing) {
  host::RoundInput input{context_.settings.host.environment().now_us()};
  context_.tick = tick;
  context_.lease_is_sure = lease_is_sure;
  context_.releasing = releasing;
  context_.status = context_.member.cluster_status();
  input.target = {tick, follow_town_clock()};

  context_.border().admit_waiting();
  for (LogEntry& entry : context_.worker.take_arrivals()) {
    context_.settings.totals.npcs_arrived += entry.travellers.size();
    apply_log_entry(std::move(entry), context_.member.config.generation, context_.border(),
                    commands_);
  }
  for (const auto& [kind, bytes] : inbox_.take_all()) read(kind, bytes);
  players_.forget_expired(tick, commands_);
  watchers_.advance(tick, commands_);
  for (proto::Command& command : std::exchange(commands_, {})) {
    instance_->submit(std::move(command));
  }
  if (watchers_.wants_truth()) input.truth_wanted.emplace();
  instance_->run_round(input);
}

}  // namespace townsfolk::cluster
