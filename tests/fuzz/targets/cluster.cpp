// What one process of a cluster reads from another. The first byte says which kind it is.
#include "server/cluster/asks.h"
#include "server/cluster/cell_feed.h"
#include "server/cluster/checkpoint.h"
#include "server/cluster/mosaic.h"
#include "server/cluster/neighbours.h"
#include "server/cluster/players.h"
#include "server/store/bytes.h"
#include "server/stream/stream.h"
#include "tests/fuzz/targets/parts.h"

namespace townsfolk::fuzz {
namespace {

using cluster::decode;
using cluster::encode;

const cluster::Atlas& atlas_of_every_faculty() {
  static const cluster::Atlas atlas{.info = world::describe_for_clients(*world_of_every_faculty()),
                                    .districts = {2, 1}};
  return atlas;
}

sim::Options district_options(sim::DistrictId id) {
  return {.threads = 1, .district = sim::District{atlas_of_every_faculty().layout(), id}};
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
    district.border().take_fringe();
  }
  store::Bytes save;
  district.save([&](store::ByteView piece) { store::append(save, piece); });
  try {
    const sim::Simulation restored(world_of_every_faculty(), district_options(1), save);
  } catch (const DamagedState& damage) {
    promise(false, damage.what());
  }
}

bool use_in_gateway(cluster::CellNews news) {
  const proto::WorldInfo& info = atlas_of_every_faculty().info;
  if (!news.suits(info)) return false;
  const auto stream = stream::Stream::create(info, {}).value();
  cluster::Mosaic mosaic;
  const cluster::DistrictId district = news.district;
  mosaic.take(std::move(news), 1);
  for (const proto::Tick tick : {1, 2, 100}) {
    proto::Changes changes{tick};
    mosaic.finish_tick(sim::DistrictSet().set(), changes);
    stream->apply(changes);
    stream->send_frames(0);
    mosaic.halt(district, tick);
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
    if (kind == 'c') return use_in_gateway(decode<cluster::CellNews>(bytes));
    if (kind == 'p') {
      use_in_district([parcel = decode<cluster::Parcel>(bytes)](auto& border, auto& commands) {
        cluster::open_parcel(parcel, 0, border, commands);
      });
    } else if (kind == 'f') {
      use_in_district([news = decode<cluster::FringeNews>(bytes)](
                          auto& border, auto& /*commands*/) { border.hear(0, news.fringe); });
    } else {
      using namespace cluster;
      decode_one_of<Atlas, Charter, Lease, Pulse, Watch, TruthNews, PlayerNews, Asks, Replies,
                    FullPlaces, Seating>(kind, bytes);
    }
    return true;
  } catch (const DamagedState&) {
    return false;
  }
}

std::vector<std::string> cluster_seeds() {
  const cluster::Atlas& atlas = atlas_of_every_faculty();
  const auto numbered = [](int kind, const auto& message) {
    return static_cast<char>(kind) + encode(message);
  };
  std::vector<std::string> seeds = {numbered(0, atlas),
                                    numbered(1, cluster::Charter{}),
                                    numbered(2, cluster::Lease{}),
                                    numbered(3, cluster::Pulse{}),
                                    numbered(4, cluster::Watch{.cells = {1}}),
                                    numbered(5, cluster::TruthNews{.npcs = {{}}}),
                                    numbered(6, cluster::PlayerNews{.reports = {{{1}}}}),
                                    numbered(7, cluster::Asks{.asks = {{}}}),
                                    numbered(8, cluster::Replies{.replies = {{}}}),
                                    numbered(9, cluster::FullPlaces{.places = {1}}),
                                    numbered(10, cluster::Seating{.avatars = {1}})};
  for (const sim::DistrictId id : {0U, 1U}) {
    sim::Simulation district(world_of_every_faculty(), district_options(id));
    cluster::CellFeed feed(atlas, id, 1);
    feed.watch(0);
    for (proto::Tick tick = 1; tick <= 200; ++tick) {
      feed.apply(district.tick());
      district.border().send_off({});
      if (tick % 100 != 0) continue;
      feed.publish(tick,
                   [&](const cluster::CellNews& news) { seeds.push_back(numbered('c', news)); });
    }
    cluster::FringeNews news{id, district.border().take_fringe()};
    news.fringe.ripples = {{.position = {20, 0, 19}, .reach_m = 30, .amount = 1}};
    seeds.push_back(numbered('f', news));
    district.visit_records([&](const sim::NpcRecord& npc) {
      if (npc.creature) return;
      seeds.push_back(
          numbered('p', cluster::Parcel{.travellers = {district.border().copy_of(npc.id)}}));
    });
  }
  return seeds;
}

}  // namespace

Target cluster_target() { return {"cluster", false, run_cluster, cluster_seeds}; }

}  // namespace townsfolk::fuzz
