#include "server/sim/modules/creatures/steering.h"

#include <glm/common.hpp>

#include "server/sim/modules/creatures/flocking.h"

namespace townsfolk::sim::creatures {
namespace {

// The weights of the steering forces, as shares of the body's own speed.
constexpr float kCohesion = 0.8F;
constexpr float kSeparation = 0.5F;
constexpr float kJitter = 0.12F;
constexpr float kLead = 0.35F;
constexpr float kTurnPerBeat = 0.6F;

// A body whose Flocking::weight is under this looks for a school.
constexpr float kLonelyWeight = 2;
constexpr float kWallSightS = 1.2F;
// A link is a channel that reaches this far to each side.
constexpr float kChannelM = 2;
// Clients show a body as standing if its horizontal speed is under this.
constexpr float kStillMS = 0.03F;

float length_of(glm::vec3 vector) { return std::sqrt(glm::dot(vector, vector)); }

glm::vec3 at_most(glm::vec3 vector, float length) {
  return vector * (length / std::max({length_of(vector), length, 1e-6F}));
}

// Gives three random numbers in [-1, 1), which change once a second.
glm::vec3 jitter_of(std::uint64_t seed, const Body& body) {
  const std::uint64_t bits =
      scramble(seed + (std::uint64_t{body.id} << 32) + (body.tick + body.id) / kThinkTicks);
  const auto part = [&](int shift) {
    return static_cast<float>(static_cast<std::int16_t>(bits >> shift)) * 0x1p-15F;
  };
  return {part(0), part(16), part(32)};
}

}  // namespace

glm::vec3 Steering::school(Body& body, std::uint32_t index) const {
  const world::Species& kind = ecosystem_.rules.species[body.species];
  const float speed_m_s = body.speed_m_s;
  const Flocking flocking =
      sum_flocking(ecosystem_.bodies, index, kind.spacing_m, kCohesion * speed_m_s);
  body.lonely = flocking.weight < kLonelyWeight;
  glm::vec3 wanted = flocking.follow_m_s + at_most(flocking.push, 3) * (kSeparation * speed_m_s);
  wanted += jitter_of(ecosystem_.town.world.seed, body) * (kJitter * speed_m_s);
  if (body.follows_school) wanted += at_most(body.point - body.position, 1) * (kLead * speed_m_s);
  // Vertical speed is damped, so a school tends to level out.
  wanted.y *= 0.8F;
  const glm::vec3 ahead = body.position + body.velocity_m_s * kWallSightS;
  const world::Volume& volume = ecosystem_.rules.habitats[body.habitat].volume;
  const glm::vec3 inward = volume.clamp(ahead, 2 * kind.spacing_m) - ahead;
  wanted += at_most(inward * (1 / kWallSightS), speed_m_s);
  // The body keeps near its own speed, with some room to close a gap or to open one.
  const float wanted_m_s = std::max(length_of(wanted), 1e-6F);
  return wanted * (std::clamp(wanted_m_s, 0.85F * speed_m_s, 1.15F * speed_m_s) / wanted_m_s);
}

glm::vec3 Steering::seek(const Body& body, std::uint32_t index) const {
  const world::Species& kind = ecosystem_.rules.species[body.species];
  // The body slows in time to stop, unless it chases another.
  const float settling_s = body.aim == Aim::kOther ? kBeatS : 2 * kBeatS;
  const glm::vec3 direct = at_most((body.point - body.position) / settling_s, body.speed_m_s);
  if (body.aim == Aim::kOther || body.held) return direct;
  const glm::vec3 push = sum_flocking(ecosystem_.bodies, index, kind.spacing_m, 0).push;
  return at_most(direct + at_most(push, 1) * (kSeparation * body.speed_m_s), body.speed_m_s);
}

bool Steering::has_ended(Body& body) const {
  if (body.aim == Aim::kOther) {
    const CreatureRef other = ecosystem_.creatures[body.slot].other;
    if (!ecosystem_.is_living(other)) return true;
    body.point = ecosystem_.bodies.seen_at(other.slot, ecosystem_.town.tick + kBeatTicks / 2);
  } else if (body.aim != Aim::kPoint && body.aim != Aim::kLink) {
    return false;
  }
  return length_of(body.point - body.position) <= body.reach_m;
}

glm::vec3 Steering::keep_to_link(Body& body, glm::vec3 end) const {
  const Creature& creature = ecosystem_.creatures[body.slot];
  const world::Habitat& habitat = ecosystem_.rules.habitats[body.habitat];
  if (habitat.medium == world::Medium::kGround) {
    // The path is a route on the mesh, so the body follows it exactly.
    end = body.position + at_most(body.point - body.position, body.speed_m_s * kBeatS);
    const auto ground = ecosystem_.town.mesh.nearest(end, kChannelM);
    if (ground) body.polygon = ground->polygon;
    return ground ? glm::vec3(end.x, ground->position.y, end.z) : end;
  }
  const std::vector<glm::vec3>& path = habitat.links[creature.link].path;
  const glm::vec3 from = path[creature.leg - 1];
  const glm::vec2 line = nav::nearest_on_segment(nav::xz(from), nav::xz(body.point), nav::xz(end));
  const glm::vec3 side = at_most({end.x - line.x, 0, end.z - line.y}, kChannelM);
  const auto [low, high] = std::minmax({from.y, body.point.y, body.position.y});
  const nav::Bounds& map = ecosystem_.town.mesh.bounds();
  return {std::clamp(line.x + side.x, map.low.x - 0.5F, map.high.x + 0.5F),
          std::clamp(end.y, low, high),
          std::clamp(line.y + side.z, map.low.z - 0.5F, map.high.z + 0.5F)};
}

// A habitat is convex, so a beat that ends inside it stays inside it all the way.
glm::vec3 Steering::confine(Body& body, glm::vec3 end) const {
  if (body.aim == Aim::kLink) return keep_to_link(body, end);
  const world::Habitat& habitat = ecosystem_.rules.habitats[body.habitat];
  end = habitat.volume.clamp(end, 0.01F);
  if (habitat.medium != world::Medium::kGround) return end;
  const nav::GroundPoint ground =
      ecosystem_.town.mesh.slide({body.position, body.polygon}, nav::xz(end));
  if (!habitat.volume.contains(ground.position, 0) && habitat.volume.contains(body.position)) {
    return body.position;
  }
  if (nav::xz_length(nav::xz(ground.position - body.position)) < kStillMS * kBeatS) {
    return body.position;
  }
  body.polygon = ground.polygon;
  return ground.position;
}

void Steering::steer(std::uint32_t index, Results& results) const {
  Body& body = ecosystem_.bodies.all()[index];
  if (body.aim == Aim::kGone) return;
  Replicator& replicator = ecosystem_.town.replicator;
  replicator.prefetch_anchor(body.slot);
  const proto::Tick now = ecosystem_.town.tick;
  body.position = body.position_at(now);
  body.tick = static_cast<std::uint32_t>(now);
  if (body.held && body.aim != Aim::kPoint) {
    body.velocity_m_s = {};
  } else {
    if (has_ended(body)) results.ended.push_back(body.slot);
    choose_velocity(body, index);
  }
  replicator.renew_anchor_if_stale(body.slot, body.id, now,
                                   {body.position, body.velocity_m_s, body.facing}, kBeatTicks,
                                   results.anchors);
}

void Steering::choose_velocity(Body& body, std::uint32_t index) const {
  glm::vec3 wanted(0);
  if (body.aim == Aim::kSchool) {
    wanted = school(body, index);
  } else if (body.aim != Aim::kHover) {
    wanted = seek(body, index);
  }
  const float turn_m_s =
      kTurnPerBeat * std::max(body.speed_m_s, ecosystem_.rules.species[body.species].speed_m_s);
  glm::vec3 velocity = body.velocity_m_s + at_most(wanted - body.velocity_m_s, turn_m_s);
  if (std::abs(velocity.y) > kStillMS && nav::xz_length(nav::xz(velocity)) < 2 * kStillMS) {
    velocity += glm::vec3(body.facing.x, 0, body.facing.y) * (4 * kStillMS);
  }
  velocity = (confine(body, body.position + velocity * kBeatS) - body.position) * (1 / kBeatS);
  if (const float plan_m_s = nav::xz_length(nav::xz(velocity)); plan_m_s >= kStillMS) {
    body.facing = nav::xz(velocity) * (1 / plan_m_s);
  } else {
    velocity = {};
  }
  body.velocity_m_s = velocity;
}

std::span<const Slot> Steering::step() {
  constexpr std::size_t kChunkBodies = 512;
  const std::span<const std::uint32_t> due_to_steer =
      ecosystem_.bodies.due_to_steer(ecosystem_.town.tick);
  chunks_.resize((due_to_steer.size() + kChunkBodies - 1) / kChunkBodies);
  run_in_parallel(chunks_.size(), [&](std::size_t chunk) {
    Results& results = chunks_[chunk];
    results.anchors.clear();
    results.ended.clear();
    const std::span<const std::uint32_t> rest = due_to_steer.subspan(chunk * kChunkBodies);
    const auto fetch = [&](std::uint32_t index) { ecosystem_.bodies.prefetch(index); };
    for_each_fetched(rest.first(std::min(kChunkBodies, rest.size())), fetch,
                     [&](std::uint32_t index) { steer(index, results); });
  });
  ended_.clear();
  for (const Results& results : chunks_) {
    ended_.insert(ended_.end(), results.ended.begin(), results.ended.end());
    ecosystem_.town.replicator.add_anchors(results.anchors);
  }
  return ended_;
}

}  // namespace townsfolk::sim::creatures
