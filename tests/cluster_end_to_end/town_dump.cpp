#include "tests/cluster_end_to_end/town_dump.h"

#include "tests/cluster_end_to_end/border_town.h"

namespace townsfolk::bench {
namespace {

using Json = nlohmann::json;

Json dump_npc(const RunningServer& gateway, std::uint32_t id) {
  Process explain({"explain", std::to_string(id), "--connect", gateway.game_address(), "--json"});
  if (explain.wait(kClusterPatienceS).status != 0) throw std::runtime_error(explain.errors());
  Json dump = Json::parse(explain.output());
  if (dump.contains("creature")) return dump;
  v1::Request request;
  request.mutable_order()->mutable_find_npcs()->add_npc_ids(id);
  const v1::Whereabouts found = insist(gateway.game_port(), request).done().npcs().at(0);
  dump["find_npcs"] = {{"place", found.place()},     {"activity", found.activity()},
                       {"held", found.held()},       {"heading_rad", found.heading_rad()},
                       {"walking", found.walking()}, {"stranded", found.stranded()}};
  return dump;
}

Json dump_census(std::uint16_t port) {
  v1::Request request;
  request.mutable_census();
  const v1::Census census = insist(port, request).census();
  Json dump = {{"elapsed_s", census.elapsed_s()}, {"food_added_kg", census.ledger().added()}};
  for (const v1::Census::Habitat& habitat : census.habitats()) {
    dump["food_kg"][habitat.name()] = habitat.food_kg();
  }
  for (const v1::Census::Species& species : census.species()) {
    dump["species"][species.name()] = {
        {"population", species.population()}, {"eggs", species.eggs()}, {"born", species.born()}};
  }
  return dump;
}

}  // namespace

Json dump_town(Cluster& cluster) {
  const RunningServer& gateway = *cluster.gateways().at(0);
  NpcIds ids = Commander(gateway.game_port()).ids_in_role("");
  const Audience watcher({kOverBorderTown}, {gateway.game_port()});
  watcher.await_views();
  for (const auto& [id, position] : watcher.npcs_in_view(0)) ids.insert(id);

  Json dump = {{"census", dump_census(gateway.game_port())}};
  for (const std::uint32_t id : ids) dump["npcs"].push_back(dump_npc(gateway, id));
  for (int district = 0; district < cluster.districts(); ++district) {
    dump["district_npcs"].push_back(
        metric_of(cluster.holder(district), district_series("townsfolk_district_npcs", district)));
  }
  return dump;
}

void expect_dump_matches(const Json& expected, const Json& actual) {
  for (const Json& change : Json::diff(expected, actual)) {
    const Json::json_pointer path(change.at("path").get<std::string>());
    if (change.at("op") == "add" && expected.at(path.parent_pointer()).is_object()) continue;
    ADD_FAILURE() << "the town differs from the dump: " << change;
  }
}

}  // namespace townsfolk::bench
