#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/trigonometric.hpp>

#include "cognition/behaviour/code.h"
#include "server/nav/blocks/block_state.h"
#include "server/world/file/loading.h"
#include "server/world/keys/gate_keys.h"

namespace townsfolk::world {
namespace {

// A gate's middle may be this far from the ground.
constexpr float kGateSnapM = 1;

void put_gate_on_ground(const Loading& loading, const YamlNode& node, Gate& gate) {
  const YamlReader& read = loading.read;
  const std::optional<WrittenPoint> at = loading.point(read.required(node, "at", "[20, 60]"));
  const double width_m =
      read.number(read.required(node, "width", "4"), 0.1, nav::kBlockSideMaxM).value_or(0);
  const double facing_rad = glm::radians(read.number(node.find("facing"), -360, 360).value_or(0));
  if (!at || !loading.world.mesh) return;
  const nav::GroundPoint ground = *at->nearest_on(*loading.world.mesh, 8 * nav::kLevelExtentMaxM);
  const glm::vec3 nearest = ground.position;
  const glm::vec3 centre(at->xz.x, at->height.value_or(nearest.y), at->xz.y);
  if (nav::distance_between(centre, nearest) > kGateSnapM) {
    read.error(at->written_at,
               fmt::format("the gate {} at [{:g}, {:g}] is off the ground, in a wall or outside "
                           "the map; the nearest ground is at [{:.1f}, {:.1f}, {:.1f}]",
                           quote(gate.name), centre.x, centre.z, nearest.x, nearest.y, nearest.z));
  }
  gate.block = {centre, {-std::sin(facing_rad), std::cos(facing_rad)}, {width_m / 2, 0}};
}

behaviour::ConditionId read_gate_condition(const Loading& loading, const YamlNode* node) {
  const behaviour::ConditionId id = loading.condition(node, behaviour::ConditionUse::kWatched);
  if (id != behaviour::kNoCondition && loading.templates.code().conditions[id].reads_npc) {
    loading.read.error(node->at,
                       "a gate is shut for the whole town, so its condition cannot read an NPC; "
                       "use the calendar or a town value, and list who passes under 'admits'");
  }
  return id;
}

Gate read_gate(const Loading& loading, const YamlNode& node) {
  const YamlReader& read = loading.read;
  Gate gate{.written_at = node.at,
            .name = read.name(read.required(node, "name", "west-gate")).value_or(""),
            .shut = read_gate_condition(loading, node.find("shut")),
            .admits = loading.roles_named(node.find("admits"))};
  if (gate.name.find(',') != std::string::npos) {
    read.error(node.at, fmt::format("clients get the names of gates with commas between them; "
                                    "remove the comma from {}",
                                    quote(gate.name)));
  }
  put_gate_on_ground(loading, node, gate);
  return gate;
}

void declare_shut_gates(const Loading& loading, Position at) {
  World& world = loading.world;
  std::size_t bytes = world.gates.size() - 1;
  for (const Gate& gate : world.gates) bytes += gate.name.size();
  if (bytes > proto::kPropertyTextBytesMax) {
    loading.read.error(at, fmt::format("the names of the gates take {} bytes with commas between "
                                       "them, and clients get at most {}; shorten some",
                                       bytes, proto::kPropertyTextBytesMax));
  }
  world.shut_gates_property = static_cast<proto::PropertyId>(world.properties.size());
  add_property(loading.read, at,
               {"shut_gates", proto::PropertyType::kText, proto::PropertyScope::kWorld}, world);
}

}  // namespace

void read_gates(Loading& loading) {
  const YamlReader& read = loading.read;
  std::vector<Gate>& gates = loading.world.gates;
  const YamlNode* list = loading.root.find("gates");
  for (const YamlNode& node : read.list(list)) {
    if (!read.is_map_of(&node, "a gate", kGateKeys)) continue;
    if (gates.size() == nav::kGatesMax) {
      read.error(node.at, fmt::format("a world has at most {} gates; use fewer", nav::kGatesMax));
      return;
    }
    Gate gate = read_gate(loading, node);
    const auto same = std::ranges::find(gates, gate.name, &Gate::name);
    if (same != gates.end() && !gate.name.empty()) {
      read.error(node.at, fmt::format("the gate on {} is also named {}; rename one",
                                      read.line_of(same->written_at, node.at), quote(gate.name)));
    }
    gates.push_back(std::move(gate));
  }
  if (!gates.empty()) declare_shut_gates(loading, list->key_at);
}

}  // namespace townsfolk::world
