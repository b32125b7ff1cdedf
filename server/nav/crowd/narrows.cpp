#include "server/nav/crowd/narrows.h"

#include <array>

#include "server/nav/crowd/contacts.h"

namespace townsfolk::nav {
namespace {

// The widest mesh that counts as narrow. The mesh is half a metre narrower than the gap between the
// walls.
constexpr float kNarrowM = 1.6F;
constexpr float kProbeStepM = 0.25F;
constexpr int kProbeStepsMax = 120;

struct Section {
  GroundPoint middle;
  float width_m = 0;
};

// Returns the cross-section from wall to wall through the point, if it is narrow.
std::optional<Section> section_through(const Mesh& mesh, const GroundPoint& at, glm::vec2 across) {
  const Trace left = mesh.trace(at, xz(at.position) + across * kNarrowM);
  if (!left.blocked) return std::nullopt;
  const Trace right = mesh.trace(at, xz(at.position) - across * kNarrowM);
  const float width_m = xz_length(xz(left.end.position) - xz(right.end.position));
  if (!right.blocked || width_m > kNarrowM) return std::nullopt;
  const glm::vec2 middle = (xz(left.end.position) + xz(right.end.position)) * 0.5F;
  return Section{mesh.trace(at, middle).end, width_m};
}

// Whether the ground is open in both directions. In the corner of a room it is not.
bool leads_both_ways(const Mesh& mesh, const GroundPoint& at, glm::vec2 axis) {
  return !mesh.trace(at, xz(at.position) + axis).blocked &&
         !mesh.trace(at, xz(at.position) - axis).blocked;
}

// Returns the middle of the last narrow cross-section in this direction.
glm::vec3 end_of_narrows(const Mesh& mesh, const Section& start, glm::vec2 direction) {
  GroundPoint end = start.middle;
  for (int step = 0; step < kProbeStepsMax; ++step) {
    const Trace on = mesh.trace(end, xz(end.position) + direction * kProbeStepM);
    if (on.blocked) break;
    const std::optional<Section> section = section_through(mesh, on.end, left_of(direction));
    if (!section) break;
    end = section->middle;
  }
  return end.position;
}

}  // namespace

std::optional<Narrows> find_narrows(const Mesh& mesh, const GroundPoint& at) {
  constexpr float kCos = 0.92387953F;
  constexpr float kSin = 0.38268343F;
  constexpr float kHalf = 0.70710678F;
  constexpr std::array<glm::vec2, 8> kAxes{{{1, 0},
                                            {0, 1},
                                            {kHalf, kHalf},
                                            {-kHalf, kHalf},
                                            {kCos, kSin},
                                            {kSin, kCos},
                                            {-kSin, kCos},
                                            {-kCos, kSin}}};
  std::optional<Section> narrowest;
  glm::vec2 axis{};
  for (const glm::vec2 candidate : kAxes) {
    const std::optional<Section> section = section_through(mesh, at, left_of(candidate));
    if (!section || (narrowest && section->width_m >= narrowest->width_m)) continue;
    if (!leads_both_ways(mesh, section->middle, candidate)) continue;
    narrowest = section;
    axis = candidate;
  }
  if (!narrowest) return std::nullopt;

  const glm::vec3 back = end_of_narrows(mesh, *narrowest, -axis);
  const glm::vec3 front = end_of_narrows(mesh, *narrowest, axis);
  const float length_m = xz_length(xz(front - back));
  // Over a long stretch, the two ends give a more exact axis than the eight candidates.
  if (length_m > 2) axis = xz(front - back) / length_m;
  return Narrows{(back + front) * 0.5F, axis, (length_m + kProbeStepM) / 2, narrowest->width_m / 2};
}

bool share_open_ground(const Mesh& mesh, const GroundPoint& from, const GroundPoint& to) {
  constexpr float kTouchingM = 1;
  constexpr float kAsideM = 1.5F;
  if (!mesh.can_walk_straight(from, to)) return false;
  const glm::vec2 gap = xz(to.position - from.position);
  const float distance_m = xz_length(gap);
  if (distance_m <= kTouchingM) return true;
  if (find_narrows(mesh, from) && !find_narrows(mesh, to)) return false;
  // Through a gate the other point may be in sight, but not from a little to each side.
  const auto is_in_sight = [&](float aside_m) {
    const glm::vec2 beside = xz(from.position) + left_of(gap) * (aside_m / distance_m);
    return mesh.can_walk_straight(mesh.slide(from, beside), to);
  };
  return is_in_sight(kAsideM) && is_in_sight(-kAsideM);
}

float open_share(const Mesh& mesh, const GroundPoint& centre, float radius_m) {
  constexpr int kRays = 16;
  // The cosine and sine of a sixteenth of a turn.
  constexpr glm::vec2 kStep{0.92387953F, 0.38268343F};
  const glm::vec2 origin = xz(centre.position);
  glm::vec2 ray{radius_m, 0};
  float sum_m2 = 0;
  for (int count = 0; count < kRays; ++count) {
    const glm::vec2 open = xz(mesh.trace(centre, origin + ray).end.position) - origin;
    sum_m2 += xz_dot(open, open);
    ray = ray * kStep.x + left_of(ray) * kStep.y;
  }
  return sum_m2 / (kRays * radius_m * radius_m);
}

}  // namespace townsfolk::nav
