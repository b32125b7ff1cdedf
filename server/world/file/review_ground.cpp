// Warnings about gates and body sizes that will not work as the designer meant.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "server/nav/crowd/surface.h"
#include "server/world/file/loading.h"

namespace townsfolk::world {
namespace {

// Whether a body can walk along the shut gate and out past one of its ends.
bool has_open_end(const nav::Surface& surface, const nav::Block& gate) {
  const std::optional<nav::GroundPoint> middle = surface.whole().nearest(gate.centre, 1);
  if (!middle) return false;
  const glm::vec2 half = gate.axis * (gate.half_m.x + surface.kind().radius_m);
  return std::ranges::any_of(std::array{half, -half}, [&](glm::vec2 offset) {
    return !surface.whole().trace(*middle, nav::xz(gate.centre) + offset).blocked;
  });
}

void review_gate(const World& world, std::size_t index, const YamlReader& read) {
  const Gate& gate = world.gates[index];
  const auto is_stopped = [&](const nav::BodyKind& kind) {
    return (kind.stopped_by & nav::gate_bit(index)) != 0;
  };
  const auto slips_past = [&](const nav::BodyKind& kind) {
    return is_stopped(kind) && has_open_end({*world.router, kind}, gate.block);
  };
  if (std::ranges::any_of(world.body_kinds, slips_past)) {
    read.warning(gate.written_at,
                 fmt::format("the gate {} does not reach from wall to wall, so people will walk "
                             "past its end; check its 'width', and that 'facing' is the direction "
                             "in which one walks through it",
                             quote(gate.name)));
  }
}

}  // namespace

void review_ground(const World& world, const YamlReader& read) {
  for (std::size_t gate = 0; gate < world.gates.size(); ++gate) review_gate(world, gate, read);
}

}  // namespace townsfolk::world
