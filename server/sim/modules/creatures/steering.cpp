#include "server/sim/modules/creatures/steering.h"

#include <glm/common.hpp>

#include "server/sim/modules/creatures/company.h"

namespace townsfolk::sim::fauna {
namespace {

// These are in the body's own speed.
constexpr float kCohesion = 0.8F;
constexpr float kSeparation = 0.5F;
constexpr float kWhim = 0.12F;
constexpr float kLead = 0.35F;
constexpr float kTurnPerBeat = 0.6F;

// With less company than this, it looks about for more.
constexpr float kLonelyWeight = 2;
constexpr float kWallSightS = 1.2F;
// A link is a channel that reaches this far to each side.
constexpr float kChannelM = 2;
// Slower than this in plan, clients would take a body for still.
constexpr float kStillMS = 0.03F;

float length_of(glm::vec3 vector) { return std::sqrt(glm::dot(vector, vector)); }

glm::vec3 at_most(glm::vec3 vector, float length) {
  return vector * (length / std::max({length_of(vector), length, 1e-6F}));
}

// Three numbers in [-1, 1), which hold for a second.
glm::vec3 whim_of(std::uint64_t seed, const Body& body) {
  const std::uint64_t bits =
      scramble(seed + (std::uint64_t{body.id} << 32) + (body.tick + body.id) / kThinkTicks);
  const auto part = [&](int shift) {
    return static_cast<float>(static_cast<std::int16_t>(bits >> shift)) * 0x1p-15F;
  };
  return {part(0), part(16), part(32)};
}

}  // namespace

glm::vec3 Steering::school(Body& body, std::uint32_t index) const {
  const world::Species& kind = life_.rules.species[body.species];
  const float speed_m_s = body.speed_m_s;
  const Company company = feel_company(life_.bodies, index, kind.spacing_m, kCohesion * speed_m_s);
  body.lonely = company.weight < kLonelyWeight;
  glm::vec3 wanted = company.follow_m_s + at_most(company.push, 3) * (kSeparation * speed_m_s);
  wanted += whim_of(life_.town.world.seed, body) * (kWhim * speed_m_s);
  if (body.led) wanted += at_most(body.point - body.position, 1) * (kLead * speed_m_s);
  // Climbing is hard work, so a school tends to level out.
  wanted.y *= 0.8F;
  const glm::vec3 ahead = body.position + body.velocity_m_s * kWallSightS;
  const world::Volume& volume = life_.rules.habitats[body.habitat].volume;
  const glm::vec3 inward = volume.clamp(ahead, 2 * kind.spacing_m) - ahead;
  wanted += at_most(inward * (1 / kWallSightS), speed_m_s);
  // It keeps near its own speed, with some room to close a gap or to open one.
  const float wanted_m_s = std::max(length_of(wanted), 1e-6F);
  return wanted * (std::clamp(wanted_m_s, 0.85F * speed_m_s, 1.15F * speed_m_s) / wanted_m_s);
}

glm::vec3 Steering::seek(const Body& body, std::uint32_t index) const {
  const world::Species& kind = life_.rules.species[body.species];
  // It slows in time to stop, unless it is after another.
  const float settling_s = body.aim == Aim::kOther ? kBeatS : 2 * kBeatS;
  const glm::vec3 direct = at_most((body.point - body.position) / settling_s, body.speed_m_s);
  if (body.aim == Aim::kOther || body.held) return direct;
  const glm::vec3 push = feel_company(life_.bodies, index, kind.spacing_m, 0).push;
  return at_most(direct + at_most(push, 1) * (kSeparation * body.speed_m_s), body.speed_m_s);
}

bool Steering::has_ended(Body& body) const {
  if (body.aim == Aim::kOther) {
    const Acquaintance other = life_.creatures[body.slot].other;
    if (!life_.is_living(other)) return true;
    body.point = life_.bodies.seen_at(other.slot, life_.town.tick + kBeatTicks / 2);
  } else if (body.aim != Aim::kPoint && body.aim != Aim::kLink) {
    return false;
  }
  return length_of(body.point - body.position) <= body.reach_m;
}

glm::vec3 Steering::keep_to_link(Body& body, glm::vec3 end) const {
  const Creature& creature = life_.creatures[body.slot];
  const world::Habitat& habitat = life_.rules.habitats[body.habitat];
  if (habitat.medium == world::Medium::kGround) {
    // The path is a route, so it is followed to the letter.
    end = body.position + at_most(body.point - body.position, body.speed_m_s * kBeatS);
    const auto ground = life_.town.mesh.nearest(end, kChannelM);
    if (ground) body.polygon = ground->polygon;
    return ground ? glm::vec3(end.x, ground->position.y, end.z) : end;
  }
  const std::vector<glm::vec3>& path = habitat.links[creature.link].path;
  const glm::vec3 from = path[creature.leg - 1];
  const glm::vec2 line = nav::nearest_on_segment(nav::xz(from), nav::xz(body.point), nav::xz(end));
  const glm::vec3 side = at_most({end.x - line.x, 0, end.z - line.y}, kChannelM);
  const auto [low, high] = std::minmax({from.y, body.point.y, body.position.y});
  const nav::Bounds& map = life_.town.mesh.bounds();
  return {std::clamp(line.x + side.x, map.low.x - 0.5F, map.high.x + 0.5F),
          std::clamp(end.y, low, high),
          std::clamp(line.y + side.z, map.low.z - 0.5F, map.high.z + 0.5F)};
}

// A habitat is convex, so a beat that ends in it lies in it.
glm::vec3 Steering::confine(Body& body, glm::vec3 end) const {
  if (body.aim == Aim::kLink) return keep_to_link(body, end);
  const world::Habitat& habitat = life_.rules.habitats[body.habitat];
  end = habitat.volume.clamp(end, 0.01F);
  if (habitat.medium != world::Medium::kGround) return end;
  const nav::GroundPoint ground =
      life_.town.mesh.slide({body.position, body.polygon}, nav::xz(end));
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
  Body& body = life_.bodies.all()[index];
  if (body.aim == Aim::kGone) return;
  const proto::Tick now = life_.town.tick;
  body.position = body.position_at(now);
  body.tick = static_cast<std::uint32_t>(now);
  if (body.held && body.aim != Aim::kPoint) {
    body.velocity_m_s = {};
    return renew_stale_anchor(body, results);
  }
  if (has_ended(body)) results.ended.push_back(body.slot);

  glm::vec3 wanted(0);
  if (body.aim == Aim::kSchool) {
    wanted = school(body, index);
  } else if (body.aim != Aim::kHover) {
    wanted = seek(body, index);
  }
  const float turn_m_s =
      kTurnPerBeat * std::max(body.speed_m_s, life_.rules.species[body.species].speed_m_s);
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
  renew_stale_anchor(body, results);
}

void Steering::renew_stale_anchor(Body& body, Results& results) const {
  const proto::Tick now = life_.town.tick;
  const glm::vec3 velocity = body.velocity_m_s;
  // The error grows evenly, so it is worst as the beat ends.
  const glm::vec3 end = body.position + velocity * kBeatS;
  if (proto::anchor_is_stale(body.anchor, now + kBeatTicks, end, velocity)) {
    body.anchor = proto::make_anchor(now, body.position, velocity, body.facing);
    results.anchors.push_back({body.id, body.anchor});
  }
}

std::span<const Slot> Steering::step() {
  constexpr std::size_t kChunkBodies = 512;
  const std::span<const std::uint32_t> choosers = life_.bodies.choosers(life_.town.tick);
  chunks_.resize((choosers.size() + kChunkBodies - 1) / kChunkBodies);
  run_in_parallel(chunks_.size(), [&](std::size_t chunk) {
    Results& results = chunks_[chunk];
    results.anchors.clear();
    results.ended.clear();
    const std::span<const std::uint32_t> rest = choosers.subspan(chunk * kChunkBodies);
    const auto fetch = [&](std::uint32_t index) { life_.bodies.prefetch(index); };
    for_each_fetched(rest.first(std::min(kChunkBodies, rest.size())), fetch,
                     [&](std::uint32_t index) { steer(index, results); });
  });
  ended_.clear();
  for (const Results& results : chunks_) {
    ended_.insert(ended_.end(), results.ended.begin(), results.ended.end());
  }
  return ended_;
}

void Steering::publish(std::vector<proto::AnchorChange>& anchors) const {
  for (const Results& results : chunks_) {
    anchors.insert(anchors.end(), results.anchors.begin(), results.anchors.end());
  }
}

}  // namespace townsfolk::sim::fauna
