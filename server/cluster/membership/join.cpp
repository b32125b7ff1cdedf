#include "server/cluster/membership/join.h"

#include <fmt/core.h>

#include <chrono>
#include <random>
#include <thread>

#include "server/cluster/lease/lease.h"
#include "server/store/journal/stored_world.h"
#include "server/world/file/sources.h"

namespace townsfolk::cluster {

namespace {

// A holder may have run this many ticks further than its lease says. This holds both for the
// stream's ticks and for the town's.
constexpr proto::Tick kUnwrittenTicks = 64;
// A holder renews its lease at least twice in this time.
constexpr std::chrono::seconds kRenewalWait{2};

std::string encode_world(const world::World& world) {
  pb::StoredWorld stored;
  stored.set_store_format(store::kFormat);
  stored.set_rules(store::encode_rules({world.sources}));
  return encode(stored);
}

// Returns the clock of a stopped town, from its leases.
TownClock town_clock_at_stop(Archive& archive, const Subjects& subjects,
                             const ClusterConfig& config, std::int64_t ticks_per_day) {
  TownClock town_clock = config.town_clock;
  proto::Tick tick = town_clock.set_at;
  for (int district = 0; district < config.districts.x * config.districts.y; ++district) {
    const Lease lease = read_lease(archive, subjects, district).lease;
    if (lease.checkpoint.generation < config.generation) {
      throw ClusterError(
          fmt::format("district {} has not yet taken up the last change of world: "
                      "run the cluster with that world first",
                      district));
    }
    town_clock = std::max(town_clock, lease.town_clock);
    tick = std::max(tick, lease.clock_us / Clock::kUsPerTick);
  }
  const proto::Tick town_tick = town_clock.town_tick_at(tick);
  return {tick, town_tick, town_clock.moment_at(town_tick, ticks_per_day), town_clock.paused,
          town_clock.speed};
}

// Every district must change worlds at one tick of the town, or their NPCs would differ in age.
TownClock town_clock_for_change(const TownClock& stop, std::int64_t ticks_per_day) {
  const proto::Tick tick = stop.set_at + kUnwrittenTicks;
  const proto::Tick town_tick = stop.town_tick_at(tick) + kUnwrittenTicks;
  return {tick, town_tick, stop.moment_at(town_tick, ticks_per_day), stop.paused, stop.speed};
}

// One attempt to create or join the cluster. It returns nothing only if another server changes the
// config at the same time.
class JoinAttempt {
 public:
  JoinAttempt(Archive& archive, const Subjects& subjects, const JoinRequest& join_request,
              bool running)
      : archive_(archive), subjects_(subjects), join_request_(join_request), running_(running) {}

  std::optional<JoinResult> run() {
    read_records();
    const std::uint64_t generation = config_.generation;
    agree_on_world();
    joined_.world_summary = join_request_.make_world_summary(*joined_.world);
    const std::string world_summary = encode(joined_.world_summary);
    // Servers with different state versions cannot read each other's NPCs, so they must not mix.
    const std::uint64_t world_summary_hash =
        hash_bytes(store::view_of(world_summary), sim::kSaveVersion);
    if (!config_.world_parts.empty()) {
      if (config_.world_summary_hash != world_summary_hash && running_) {
        throw ClusterError(
            "this release builds the world, or saves it, differently from the one that the cluster "
            "runs: stop all its servers, and then start the new ones");
      }
      if (config_.world_summary_hash == world_summary_hash &&
          archive_.find_blob(world_summary_subject(), config_.world_summary_parts) ==
              world_summary) {
        return joined_;
      }
    }
    // The time of the change came from the leases. It is stale if the config has changed since they
    // were read.
    if (config_sequence() != sequence_) return std::nullopt;
    const Backups all = std::exchange(backups_, backups_to_keep(backups_));
    if (config_.world_parts.empty()) {
      config_.world_parts = archive_.write_blob(world_subject(), encode_world(*joined_.world));
    }
    config_.world_summary_hash = world_summary_hash;
    config_.world_summary_parts = archive_.write_blob(world_summary_subject(), world_summary);
    if (config_.generation != generation) write_backups(archive_, subjects_, backups_);
    if (!archive_.append_after(config_subject(), encode(config_), sequence_)) return std::nullopt;
    purge_unused(all);
    return joined_;
  }

 private:
  std::string config_subject() const { return subjects_.of("lease", "charter"); }
  std::string world_subject() const { return subjects_.of("blob", "world"); }
  std::string world_summary_subject() const { return subjects_.of("blob", "atlas"); }
  sim::DistrictId district_count() const { return config_.districts.x * config_.districts.y; }

  std::uint64_t config_sequence() const {
    const auto entry = archive_.last(Archive::Stream::kLease, config_subject());
    return entry ? entry->sequence : 0;
  }

  void read_records() {
    if (const auto entry = archive_.last(Archive::Stream::kLease, config_subject())) {
      sequence_ = entry->sequence;
      config_ = decode_or_refuse<ClusterConfig>("configuration", entry->bytes);
    } else {
      std::random_device device;
      config_ = {
          .id = std::uint64_t{device()} << 32 | device(),
          .districts = join_request_.districts,
          .sources_hash = join_request_.sources_hash,
          .town_clock = {.moment = schedule::Moment::on(1, join_request_.world->clock.start_s)}};
    }
    backups_ = read_backups(archive_, subjects_, config_.generation);
  }

  // Chooses the world to run, and updates the config if the world is new.
  void agree_on_world() {
    const std::string remedy = fmt::format(
        "give this server what the others of '{}' have, or start a new town under another "
        "--cluster",
        subjects_.cluster());
    if (config_.districts != join_request_.districts) {
      throw ClusterError(fmt::format("the cluster has --districts {}x{}: {}", config_.districts.x,
                                     config_.districts.y, remedy));
    }
    const bool restoring = must_restore();
    if (!restoring && config_.sources_hash == join_request_.sources_hash) return keep_world();
    if (!restoring && (!join_request_.may_change_world || running_)) {
      throw ClusterError(fmt::format(
          "the cluster's world has other files, or another --npcs, --seed, --start or --policy: "
          "{}. To bring the town over to this world, stop all its servers and start them with "
          "--change-world",
          remedy));
    }
    change_world();
  }

  // Throws if a restore is asked for and cannot be done.
  bool must_restore() const {
    if (!join_request_.restore_backup) return false;
    const std::uint64_t number = *join_request_.restore_backup;
    const Backup* backup = find_backup(backups_, number);
    if (backup == nullptr) {
      throw ClusterError(
          fmt::format("--restore-backup: the cluster has no backup {}. It keeps the last {}, and a "
                      "server lists them in its log when it joins",
                      number, kBackupsKept));
    }
    if (backup->sources_hash != join_request_.sources_hash) {
      throw ClusterError(
          fmt::format("--restore-backup: backup {} was made with other files, or another --npcs, "
                      "--seed, --start or --policy. Give this server those, or leave out the flag",
                      number));
    }
    if (backups_.back().replaced_by == number) return false;
    if (running_) throw ClusterError("--restore-backup: the town is running; stop all its servers");
    for (sim::DistrictId district = 0; district < district_count(); ++district) {
      DistrictBackup(archive_, subjects_, number, district).parts();
    }
    return true;
  }

  void keep_world() {
    // A power cut can remove the world from the blob stream, and leave the config that names it.
    if (!archive_.has_last_part(world_subject(), config_.world_parts)) config_.world_parts.clear();
    if (config_.generation == 0) {
      joined_.world = join_request_.world;
    } else if (config_.world_parts.empty()) {
      joined_.world =
          world_after(load_stored_world(archive_, subjects_, config_.former_world_parts));
    } else {
      joined_.world = load_stored_world(archive_, subjects_, config_.world_parts);
    }
  }

  // A holder sends no heartbeat while it restores its district, or writes its last checkpoint.
  void require_leases_at_rest() const {
    std::vector<std::pair<sim::DistrictId, std::uint64_t>> held;
    for (sim::DistrictId district = 0; district < district_count(); ++district) {
      const LeaseEntry entry = read_lease(archive_, subjects_, district);
      if (entry.lease.term_ms > 0) held.emplace_back(district, entry.sequence);
    }
    if (!held.empty()) std::this_thread::sleep_for(kRenewalWait);
    for (const auto& [district, sequence] : held) {
      const LeaseEntry entry = read_lease(archive_, subjects_, district);
      // If the config is new, another server has made the change, and create_or_join() tries again.
      if (entry.sequence == sequence || entry.lease.term_ms == 0 || config_sequence() != sequence_)
        continue;
      throw ClusterError(
          fmt::format("district {} still has a holder: stop all the cluster's servers "
                      "before its world is changed",
                      district));
    }
  }

  void change_world() {
    require_leases_at_rest();
    const WorldPointer former = load_stored_world(archive_, subjects_, config_.world_parts);
    const TownClock stop =
        town_clock_at_stop(archive_, subjects_, config_, former->clock.ticks_per_day);
    const TownClock now = town_clock_for_change(stop, former->clock.ticks_per_day);
    backups_.push_back({++config_.generation, config_.sources_hash, config_.world_parts, stop,
                        join_request_.restore_backup});
    const Backup* restored = restored_backup();
    config_.town_clock = restored != nullptr ? restored->town_clock : now;
    config_.town_clock.set_at = now.set_at;
    config_.former_world_parts = std::exchange(config_.world_parts, {});
    config_.sources_hash = join_request_.sources_hash;
    joined_.world = world_after(former);
  }

  // Returns the backup that the last change restored, or null.
  const Backup* restored_backup() const {
    const Backup* last = find_backup(backups_, config_.generation);
    return last != nullptr && last->replaced_by ? find_backup(backups_, *last->replaced_by)
                                                : nullptr;
  }

  // Loads the world that follows the last change.
  WorldPointer world_after(const WorldPointer& former) const {
    if (const Backup* restored = restored_backup()) {
      return load_stored_world(archive_, subjects_, restored->world_parts);
    }
    return store::require_world<ClusterError>(join_request_.reload(former), "the new world");
  }

  // `all` includes the backups that are no longer kept.
  void purge_unused(const Backups& all) const {
    const std::uint64_t now = config_.world_summary_parts.front();
    archive_.purge(Archive::Stream::kBlob, world_summary_subject(), now);
    if (backups_.empty()) return;
    archive_.purge(Archive::Stream::kBlob, world_subject(), backups_.front().world_parts.front());
    for (const Backup& backup : all) {
      if (find_backup(backups_, backup.number) != nullptr) continue;
      for (sim::DistrictId district = 0; district < district_count(); ++district) {
        DistrictBackup(archive_, subjects_, backup.number, district).purge_before(now);
      }
    }
  }

  Archive& archive_;
  const Subjects& subjects_;
  const JoinRequest& join_request_;
  const bool running_;
  // The config's sequence number when it was read, or 0 if there was none.
  std::uint64_t sequence_ = 0;
  JoinResult joined_;
  ClusterConfig& config_ = joined_.config;
  Backups& backups_ = joined_.backups;
};

}  // namespace

WorldPointer load_stored_world(Archive& archive, const Subjects& subjects,
                               std::span<const std::uint64_t> parts) {
  const auto stored = decode_or_refuse<pb::StoredWorld>(
      "world", archive.read_blob(subjects.of("blob", "world"), parts));
  try {
    return store::load_stored_world(store::decode_rules(stored.rules(), stored.store_format()));
  } catch (const std::runtime_error& failure) {
    throw ClusterError(fmt::format("the cluster's world cannot be read: {}", failure.what()));
  }
}

JoinResult create_or_join(Archive& archive, const Subjects& subjects,
                          const JoinRequest& join_request, bool running) {
  while (true) {
    if (auto joined = JoinAttempt(archive, subjects, join_request, running).run())
      return *std::move(joined);
  }
}

}  // namespace townsfolk::cluster
