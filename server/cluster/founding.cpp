#include "server/cluster/founding.h"

#include <fmt/core.h>

#include <random>

#include "server/cluster/lease.h"
#include "server/store/entry.h"
#include "server/world/sources.h"

namespace townsfolk::cluster {
namespace {

// A holder may have run this much further than its lease says, by the stream's ticks and the
// town's.
constexpr proto::Tick kUnwrittenTicks = 64;

WorldPointer world_or_refuse(world::LoadResult loaded, std::string_view what) {
  if (loaded.world) return std::move(loaded.world);
  const world::Diagnostic& first = loaded.diagnostics.errors().front();
  throw ClusterError(fmt::format("{} does not load: {}:{}:{}: {}", what, first.file, first.at.line,
                                 first.at.column, first.message));
}

// Every district must change worlds at one tick of the town, or their NPCs would differ in age.
Tempo tempo_for_change(Archive& archive, const Subjects& subjects, const Charter& charter,
                       std::int64_t ticks_per_day) {
  Tempo tempo = charter.tempo;
  proto::Tick tick = tempo.set_at;
  for (int district = 0; district < charter.districts.x * charter.districts.y; ++district) {
    const Lease lease = read_lease(archive, subjects, district).lease;
    if (lease.checkpoint.generation != charter.generation) {
      throw ClusterError(
          fmt::format("--change-world: district {} has not yet taken up the last "
                      "change; run the cluster with that world first",
                      district));
    }
    tempo = std::max(tempo, lease.tempo);
    tick = std::max(tick, lease.clock_us / Clock::kUsPerTick);
  }
  tick += kUnwrittenTicks;
  const proto::Tick town_tick = tempo.town_tick_at(tick) + kUnwrittenTicks;
  return {tick, town_tick, tempo.moment_at(town_tick, ticks_per_day), tempo.paused, tempo.speed};
}

// Gives the world to run, and amends the charter if that is a new one.
WorldPointer agree_on_world(Archive& archive, const Subjects& subjects, const Offer& offer,
                            bool running, Charter& charter) {
  const std::string remedy = fmt::format(
      "give this server what the others of '{}' have, or start a new town under another --cluster",
      subjects.cluster());
  if (charter.districts != offer.districts) {
    throw ClusterError(fmt::format("the cluster has --districts {}x{}: {}", charter.districts.x,
                                   charter.districts.y, remedy));
  }
  if (charter.sources_hash == offer.sources_hash) {
    return charter.generation == 0 ? offer.world : load_kept_world(archive, charter.world_parts);
  }
  if (!offer.reload || running) {
    throw ClusterError(fmt::format(
        "the cluster's world has other files, or another --npcs, --seed, --start or --policy: {}. "
        "To bring the town over to this world, stop all its servers and start them with "
        "--change-world",
        remedy));
  }
  const WorldPointer former = load_kept_world(archive, charter.world_parts);
  charter.tempo = tempo_for_change(archive, subjects, charter, former->clock.ticks_per_day);
  charter.former_world_parts = std::exchange(charter.world_parts, {});
  charter.sources_hash = offer.sources_hash;
  ++charter.generation;
  return world_or_refuse(offer.reload(former), "the new world");
}

}  // namespace

WorldPointer load_kept_world(Archive& archive, std::span<const std::uint64_t> parts) {
  const auto rules = decode_or_refuse<store::Rules>("world", archive.read_blob(parts));
  return world_or_refuse(world::load_world(*rules.sources), "the cluster's world");
}

Founded found_or_join(Archive& archive, const Subjects& subjects, const Offer& offer,
                      bool running) {
  const std::string subject = subjects.of("lease", "charter");
  while (true) {
    const auto entry = archive.last(Archive::Book::kLease, subject);
    std::random_device device;
    Founded founded{{.id = std::uint64_t{device()} << 32 | device(),
                     .districts = offer.districts,
                     .sources_hash = offer.sources_hash,
                     .tempo = {.moment = schedule::Moment::on(1, offer.world->clock.start_s)}}};
    Charter& charter = founded.charter;
    if (entry) charter = decode_or_refuse<Charter>("charter", entry->bytes);
    founded.world = agree_on_world(archive, subjects, offer, running, charter);
    founded.atlas = offer.make_atlas(*founded.world);

    const std::string atlas = encode(founded.atlas);
    const std::uint64_t atlas_hash = hash_bytes(store::view_of(atlas));
    if (charter.world_parts.empty()) {
      charter.world_parts = archive.write_blob(subjects.of("blob", "world"),
                                               encode(store::Rules{founded.world->sources}));
    } else if (charter.atlas_hash == atlas_hash) {
      return founded;
    } else if (running) {
      throw ClusterError(
          "this release builds the world differently from the one that the cluster runs: stop all "
          "its servers, and then start the new ones");
    }
    charter.atlas_hash = atlas_hash;
    charter.atlas_parts = archive.write_blob(subjects.of("blob", "atlas"), atlas);
    if (!archive.append_after(subject, encode(charter), entry ? entry->sequence : 0)) continue;
    archive.purge(Archive::Book::kBlob, subjects.of("blob", "atlas"), charter.atlas_parts.front());
    if (charter.generation > 0) {
      archive.purge(Archive::Book::kBlob, subjects.of("blob", "world"),
                    charter.former_world_parts.front());
    }
    return founded;
  }
}

}  // namespace townsfolk::cluster
