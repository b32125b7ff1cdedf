#include "server/cluster/founding.h"

#include <fmt/core.h>

#include <chrono>
#include <random>
#include <thread>

#include "server/cluster/lease.h"
#include "server/store/entry.h"
#include "server/world/sources.h"

namespace townsfolk::cluster {

template <>
inline constexpr std::uint8_t kFormatOf<store::Rules> = store::kFormat;

namespace {

// A holder may have run this much further than its lease says, by the stream's ticks and the
// town's.
constexpr proto::Tick kUnwrittenTicks = 64;
// A holder renews its lease at least twice in this time.
constexpr std::chrono::seconds kRenewalWait{2};

WorldPointer world_or_refuse(world::LoadResult loaded, std::string_view what) {
  if (loaded.world) return std::move(loaded.world);
  const world::Diagnostic& first = loaded.diagnostics.errors().front();
  throw ClusterError(fmt::format("{} does not load: {}:{}:{}: {}", what, first.file, first.at.line,
                                 first.at.column, first.message));
}

// The time of a stopped town, as its leases have it.
Tempo tempo_at_stop(Archive& archive, const Subjects& subjects, const Charter& charter,
                    std::int64_t ticks_per_day) {
  Tempo tempo = charter.tempo;
  proto::Tick tick = tempo.set_at;
  for (int district = 0; district < charter.districts.x * charter.districts.y; ++district) {
    const Lease lease = read_lease(archive, subjects, district).lease;
    if (lease.checkpoint.generation < charter.generation) {
      throw ClusterError(
          fmt::format("district {} has not yet taken up the last change of world: "
                      "run the cluster with that world first",
                      district));
    }
    tempo = std::max(tempo, lease.tempo);
    tick = std::max(tick, lease.clock_us / Clock::kUsPerTick);
  }
  const proto::Tick town_tick = tempo.town_tick_at(tick);
  return {tick, town_tick, tempo.moment_at(town_tick, ticks_per_day), tempo.paused, tempo.speed};
}

// Every district must change worlds at one tick of the town, or their NPCs would differ in age.
Tempo tempo_for_change(const Tempo& stop, std::int64_t ticks_per_day) {
  const proto::Tick tick = stop.set_at + kUnwrittenTicks;
  const proto::Tick town_tick = stop.town_tick_at(tick) + kUnwrittenTicks;
  return {tick, town_tick, stop.moment_at(town_tick, ticks_per_day), stop.paused, stop.speed};
}

// One try at founding or joining. It fails only if another server changes the charter meanwhile.
class Founder {
 public:
  Founder(Archive& archive, const Subjects& subjects, const Offer& offer, bool running)
      : archive_(archive), subjects_(subjects), offer_(offer), running_(running) {}

  std::optional<Founded> run() {
    read_records();
    const std::uint64_t generation = charter_.generation;
    agree_on_world();
    founded_.atlas = offer_.make_atlas(*founded_.world);
    const std::string atlas = encode(founded_.atlas);
    // Servers with different state versions cannot read each other's NPCs, so they must not mix.
    const std::uint64_t atlas_hash = hash_bytes(store::view_of(atlas), kStateVersion - 1);
    if (!charter_.world_parts.empty()) {
      if (charter_.atlas_hash != atlas_hash && running_) {
        throw ClusterError(
            "this release builds the world, or saves it, differently from the one that the cluster "
            "runs: stop all its servers, and then start the new ones");
      }
      if (charter_.atlas_hash == atlas_hash &&
          archive_.find_blob(atlas_subject(), charter_.atlas_parts) == atlas) {
        return founded_;
      }
    }
    // The leases that gave the time of the change were read under this charter, or else it is
    // stale.
    if (charter_sequence() != sequence_) return std::nullopt;
    const Backups all = std::exchange(backups_, backups_to_keep(backups_));
    if (charter_.world_parts.empty()) {
      charter_.world_parts =
          archive_.write_blob(world_subject(), encode(store::Rules{founded_.world->sources}));
    }
    charter_.atlas_hash = atlas_hash;
    charter_.atlas_parts = archive_.write_blob(atlas_subject(), atlas);
    if (charter_.generation != generation) write_backups(archive_, subjects_, backups_);
    if (!archive_.append_after(charter_subject(), encode(charter_), sequence_)) return std::nullopt;
    purge_unused(all);
    return founded_;
  }

 private:
  std::string charter_subject() const { return subjects_.of("lease", "charter"); }
  std::string world_subject() const { return subjects_.of("blob", "world"); }
  std::string atlas_subject() const { return subjects_.of("blob", "atlas"); }
  sim::DistrictId district_count() const { return charter_.districts.x * charter_.districts.y; }

  std::uint64_t charter_sequence() const {
    const auto entry = archive_.last(Archive::Book::kLease, charter_subject());
    return entry ? entry->sequence : 0;
  }

  void read_records() {
    if (const auto entry = archive_.last(Archive::Book::kLease, charter_subject())) {
      sequence_ = entry->sequence;
      charter_ = decode_or_refuse<Charter>("charter", entry->bytes);
    } else {
      std::random_device device;
      charter_ = {.id = std::uint64_t{device()} << 32 | device(),
                  .districts = offer_.districts,
                  .sources_hash = offer_.sources_hash,
                  .tempo = {.moment = schedule::Moment::on(1, offer_.world->clock.start_s)}};
    }
    backups_ = read_backups(archive_, subjects_, charter_.generation);
  }

  // Sets the world to run, and amends the charter if that is a new one.
  void agree_on_world() {
    const std::string remedy = fmt::format(
        "give this server what the others of '{}' have, or start a new town under another "
        "--cluster",
        subjects_.cluster());
    if (charter_.districts != offer_.districts) {
      throw ClusterError(fmt::format("the cluster has --districts {}x{}: {}", charter_.districts.x,
                                     charter_.districts.y, remedy));
    }
    const bool restoring = must_restore();
    if (!restoring && charter_.sources_hash == offer_.sources_hash) return keep_world();
    if (!restoring && (!offer_.may_change_world || running_)) {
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
    if (!offer_.restore_backup) return false;
    const std::uint64_t number = *offer_.restore_backup;
    const Backup* backup = find_backup(backups_, number);
    if (backup == nullptr) {
      throw ClusterError(
          fmt::format("--restore-backup: the cluster has no backup {}. It keeps the last {}, and a "
                      "server lists them in its log when it joins",
                      number, kBackupsKept));
    }
    if (backup->sources_hash != offer_.sources_hash) {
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
    // A power cut can take the world from the blob stream, and leave the charter that names it.
    if (!archive_.has_last_part(world_subject(), charter_.world_parts))
      charter_.world_parts.clear();
    if (charter_.generation == 0) {
      founded_.world = offer_.world;
    } else if (charter_.world_parts.empty()) {
      founded_.world =
          world_after(load_kept_world(archive_, subjects_, charter_.former_world_parts));
    } else {
      founded_.world = load_kept_world(archive_, subjects_, charter_.world_parts);
    }
  }

  // A holder sends no pulse while it restores its district, or writes its last checkpoint.
  void require_leases_at_rest() const {
    std::vector<std::pair<sim::DistrictId, std::uint64_t>> held;
    for (sim::DistrictId district = 0; district < district_count(); ++district) {
      const LeaseEntry entry = read_lease(archive_, subjects_, district);
      if (entry.lease.term_ms > 0) held.emplace_back(district, entry.sequence);
    }
    if (!held.empty()) std::this_thread::sleep_for(kRenewalWait);
    for (const auto& [district, sequence] : held) {
      const LeaseEntry entry = read_lease(archive_, subjects_, district);
      // Under a new charter, another server has made the change, and run() tries again.
      if (entry.sequence == sequence || entry.lease.term_ms == 0 || charter_sequence() != sequence_)
        continue;
      throw ClusterError(
          fmt::format("district {} still has a holder: stop all the cluster's servers "
                      "before its world is changed",
                      district));
    }
  }

  void change_world() {
    require_leases_at_rest();
    const WorldPointer former = load_kept_world(archive_, subjects_, charter_.world_parts);
    const Tempo stop = tempo_at_stop(archive_, subjects_, charter_, former->clock.ticks_per_day);
    const Tempo now = tempo_for_change(stop, former->clock.ticks_per_day);
    backups_.push_back({++charter_.generation, charter_.sources_hash, charter_.world_parts, stop,
                        offer_.restore_backup});
    const Backup* restored = restored_backup();
    charter_.tempo = restored != nullptr ? restored->tempo : now;
    charter_.tempo.set_at = now.set_at;
    charter_.former_world_parts = std::exchange(charter_.world_parts, {});
    charter_.sources_hash = offer_.sources_hash;
    founded_.world = world_after(former);
  }

  // The backup that the last change went back to, or null.
  const Backup* restored_backup() const {
    const Backup* last = find_backup(backups_, charter_.generation);
    return last != nullptr && last->replaced_by ? find_backup(backups_, *last->replaced_by)
                                                : nullptr;
  }

  // The world that the last change leads to.
  WorldPointer world_after(const WorldPointer& former) const {
    if (const Backup* restored = restored_backup()) {
      return load_kept_world(archive_, subjects_, restored->world_parts);
    }
    return world_or_refuse(offer_.reload(former), "the new world");
  }

  // `all` has the backups that are no longer kept, too.
  void purge_unused(const Backups& all) const {
    const std::uint64_t now = charter_.atlas_parts.front();
    archive_.purge(Archive::Book::kBlob, atlas_subject(), now);
    if (backups_.empty()) return;
    archive_.purge(Archive::Book::kBlob, world_subject(), backups_.front().world_parts.front());
    for (const Backup& backup : all) {
      if (find_backup(backups_, backup.number) != nullptr) continue;
      for (sim::DistrictId district = 0; district < district_count(); ++district) {
        DistrictBackup(archive_, subjects_, backup.number, district).purge_before(now);
      }
    }
  }

  Archive& archive_;
  const Subjects& subjects_;
  const Offer& offer_;
  const bool running_;
  // Of the charter as it was read, or 0.
  std::uint64_t sequence_ = 0;
  Founded founded_;
  Charter& charter_ = founded_.charter;
  Backups& backups_ = founded_.backups;
};

}  // namespace

WorldPointer load_kept_world(Archive& archive, const Subjects& subjects,
                             std::span<const std::uint64_t> parts) {
  const auto rules = decode_or_refuse<store::Rules>(
      "world", archive.read_blob(subjects.of("blob", "world"), parts));
  return world_or_refuse(world::load_world(*rules.sources), "the cluster's world");
}

Founded found_or_join(Archive& archive, const Subjects& subjects, const Offer& offer,
                      bool running) {
  while (true) {
    if (auto founded = Founder(archive, subjects, offer, running).run()) return *std::move(founded);
  }
}

}  // namespace townsfolk::cluster
