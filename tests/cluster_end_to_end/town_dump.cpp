#include "tests/cluster_end_to_end/town_dump.h"

#include <absl/strings/str_split.h>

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

// A district runs one tick as it starts. A walker's velocity is not kept over an upgrade, so that
// tick may take it a few centimetres to one side. A creature's step differs only by rounding.
bool is_from_the_first_tick(const Json& expected, const Json& change) {
  const std::string path = change.at("path");
  const std::vector<std::string> keys = absl::StrSplit(path, '/');
  if (keys.size() != 5 || keys[1] != "npcs") return false;
  const Json& npc = expected.at("npcs").at(std::stoul(keys[2]));
  const bool is_creature = npc.contains("creature");
  if (!is_creature && npc.at("find_npcs").at("walking") == false) return false;
  // Release 0.1.0 showed no route until the tick after a walk was ordered.
  if (keys[3] == "route") return !is_creature && npc.at("route").empty();
  if (change.at("op") != "replace" || (keys[3] != "pos" && keys[4] != "heading_rad")) return false;
  const double before = expected.at(Json::json_pointer(path));
  return std::abs(change.at("value").get<double>() - before) <= (is_creature ? 1e-4 : 0.03);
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
    if (is_from_the_first_tick(expected, change)) continue;
    ADD_FAILURE() << "the town differs from the dump: " << change;
  }
}

}  // namespace townsfolk::bench
