// What one process of a cluster reads from another. The first byte says which kind it is.
#include "server/cluster/persistence/checkpoint.h"
#include "server/cluster/replication/cell_feed.h"
#include "server/cluster/replication/cell_merger.h"
#include "server/cluster/replication/neighbours.h"
#include "server/cluster/replication/players.h"
#include "server/cluster/requests/batches.h"
#include "server/store/files/bytes.h"
#include "server/stream/stream.h"
#include "tests/fuzz/targets/parts.h"

namespace townsfolk::fuzz {
namespace {

using cluster::decode;
using cluster::encode;

const cluster::WorldSummary& world_summary_of_every_faculty() {
  static const cluster::WorldSummary world_summary{
      .info = world::describe_for_clients(*world_of_every_faculty()), .districts = {2, 1}};
  return world_summary;
}

sim::Options district_options(sim::DistrictId id) {
  return {.threads = 1, .district = sim::District{world_summary_of_every_faculty().layout(), id}};
}

// It must go on running, and its save must open.
void use_in_district(const std::function<void(sim::Border&, std::vector<proto::Command>&)>& use) {
  sim::Simulation district(world_of_every_faculty(), district_options(1));
  district.skip(200);
  std::vector<proto::Command> commands;
  use(district.border(), commands);
  for (int tick = 0; tick < 7; ++tick) {
    district.tick(std::exchange(commands, {}));
    district.border().send_off(sim::DistrictSet().set());
    district.border().take_border_report();
  }
  store::Bytes save;
  district.save([&](store::ByteView piece) { store::append(save, piece); });
  try {
    const sim::Simulation restored(world_of_every_faculty(), district_options(1), save);
  } catch (const DamagedState& damage) {
    promise(false, damage.what());
  }
}

bool use_in_gateway(cluster::CellUpdate update) {
  const proto::WorldInfo& info = world_summary_of_every_faculty().info;
  if (!update.suits(info)) return false;
  const auto stream = stream::Stream::create(info, {}).value();
  cluster::CellMerger merger;
  const cluster::DistrictId district = update.district;
  merger.take(std::move(update), 1);
  for (const proto::Tick tick : {1, 2, 100}) {
    proto::Changes changes{tick};
    merger.finish_tick(sim::DistrictSet().set(), changes);
    stream->apply(changes);
    stream->send_frames(0);
    merger.halt(district, tick);
  }
  return true;
}

template <typename... Messages>
void decode_one_of(std::size_t index, std::string_view bytes) {
  std::size_t each = 0;
  ((each++ == index % sizeof...(Messages) ? void(decode<Messages>(bytes)) : void()), ...);
}

bool run_cluster(std::string_view bytes) {
  if (bytes.empty()) return false;
  const auto kind = static_cast<unsigned char>(bytes.front());
  bytes.remove_prefix(1);
  try {
    if (kind == 'c') return use_in_gateway(decode<cluster::CellUpdate>(bytes));
    if (kind == 'p') {
      use_in_district([log_entry = decode<cluster::LogEntry>(bytes)](auto& border, auto& commands) {
        cluster::apply_log_entry(log_entry, 0, border, commands);
      });
    } else if (kind == 'f') {
      use_in_district([update = decode<cluster::BorderUpdate>(bytes)](
                          auto& border, auto& /*commands*/) { border.hear(0, update.fringe); });
    } else {
      using namespace cluster;
      decode_one_of<WorldSummary, ClusterConfig, Lease, Heartbeat, WatchRequest, TruthUpdate,
                    PlayerUpdate, RequestBatch, ReplyBatch, FullPlaces, LocalAvatars,
                    CheckpointHistory, JetStreamWorker::StoredDistrict, pb::Checkpoint>(kind,
                                                                                        bytes);
    }
    return true;
  } catch (const DamagedState&) {
    return false;
  }
}

std::vector<std::string> cluster_seeds() {
  const cluster::WorldSummary& world_summary = world_summary_of_every_faculty();
  const auto numbered = [](int kind, const auto& message) {
    return static_cast<char>(kind) + encode(message);
  };
  std::vector<std::string> seeds = {
      numbered(0, world_summary),
      numbered(1, cluster::ClusterConfig{}),
      numbered(2, cluster::Lease{}),
      numbered(3, cluster::Heartbeat{}),
      numbered(4, cluster::WatchRequest{.cells = {1}}),
      numbered(5, cluster::TruthUpdate{.npcs = {{}}}),
      numbered(6, cluster::PlayerUpdate{.reports = {{{1}}}}),
      numbered(7, cluster::RequestBatch{.asks = {{}}}),
      numbered(8, cluster::ReplyBatch{.replies = {{}}}),
      numbered(9, cluster::FullPlaces{.places = {1}}),
      numbered(10, cluster::LocalAvatars{.avatars = {1}}),
      numbered(11, cluster::CheckpointHistory{.fallbacks = {{{.parts = {1}}}}}),
      numbered(12, cluster::JetStreamWorker::StoredDistrict{.log_entries = {{}}}),
      numbered(13, cluster::pb::Checkpoint())};
  for (const sim::DistrictId id : {0U, 1U}) {
    sim::Simulation district(world_of_every_faculty(), district_options(id));
    cluster::CellFeed feed(world_summary, id, 1);
    feed.watch(0);
    for (proto::Tick tick = 1; tick <= 200; ++tick) {
      feed.apply(district.tick());
      district.border().send_off({});
      if (tick % 100 != 0) continue;
      feed.publish(
          tick, [&](const cluster::CellUpdate& update) { seeds.push_back(numbered('c', update)); });
    }
    cluster::BorderUpdate update{id, district.border().take_border_report()};
    update.fringe.remote_events = {{.position = {20, 0, 19}, .reach_m = 30, .amount = 1}};
    seeds.push_back(numbered('f', update));
    district.visit_records([&](const sim::NpcRecord& npc) {
      if (npc.creature) return;
      seeds.push_back(
          numbered('p', cluster::LogEntry{.travellers = {district.border().copy_of(npc.id)}}));
    });
  }
  return seeds;
}

}  // namespace

Target cluster_target() { return {"cluster", false, run_cluster, cluster_seeds}; }

}  // namespace townsfolk::fuzz
