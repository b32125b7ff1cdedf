#include "server/sim/modules/creatures/wildlife.h"

#include <algorithm>

namespace townsfolk::sim::fauna {

Wildlife::Wildlife(Town& its_town)
    : town(its_town),
      rules(*town.world.life),
      bodies(rules),
      kin(rules),
      alarms(rules.cap_total()),
      pastures(rules, ledger),
      goals(town.world),
      clutches_at(rules.habitats.size()) {
  const behaviour::Program& program = town.world.program;
  for (const world::Species& kind : rules.species) {
    stocks.emplace_back().by_habitat.resize(rules.habitats.size());
    for (const behaviour::Invocation& use : kind.templates) {
      mind_bytes = std::max(mind_bytes, program.state_bytes(use.tree));
    }
  }
  mind_bytes += program.initial_attributes().size();
}

std::optional<Slot> Wildlife::find(proto::NpcId id) const {
  const auto found = slots.find(id);
  return found == slots.end() ? std::nullopt : std::optional(found->second);
}

behaviour::Instance Wildlife::tree_of(Slot slot) {
  const Creature& creature = creatures[slot];
  std::byte* mind = minds.data() + slot * mind_bytes;
  return {kind_of(slot).templates.at(static_cast<int>(creature.behaviour)).tree,
          mind + town.world.program.initial_attributes().size(), mind, creature.id};
}

Vitals Wildlife::vitals(Slot slot) const {
  const Creature& creature = creatures[slot];
  Vitals found = vitals_at(creature, kind_of(slot), now_s(), town.tick);
  const Goal* goal = goals.of(creature);
  if (goal != nullptr && goal->spawn && creature.goal_met_ms != goal->by.ms) {
    // It saves itself for the time and the place.
    const bool come = goal->by <= town.now() && goal->habitat == bodies.of(slot).habitat;
    found.drives.libido = come ? 1 : 0;
  }
  return found;
}

bool Wildlife::may_mate(Slot slot, const life::Drives& drives) const {
  const Creature& creature = creatures[slot];
  const world::Species& kind = kind_of(slot);
  return life::may_mate(drives, kind.growth, kind.mating) && !creature.carries &&
         creature.guards_until_s <= now_s() && !creature.is_under_way();
}

bool Wildlife::perceives(const Body& body, glm::vec3 point) const {
  const world::Species& kind = rules.species[body.species];
  const glm::vec3 from = body.position_at(town.tick);
  const glm::vec3 gap = point - from;
  if (glm::dot(gap, gap) > kind.reach_m * kind.reach_m) return false;
  const perception::Offset offset =
      perception::in_own_frame(gap.x, gap.y, gap.z, body.facing.x, body.facing.y);
  if (kind.senses.hearing.hears(offset)) return true;
  if (!kind.senses.sight.sees(offset)) return false;
  if (kind.medium != world::Medium::kGround) return true;
  // Its polygon is that at the end of its beat.
  const nav::GroundPoint eye{body.position + body.velocity_m_s * kBeatS, body.polygon};
  return !town.mesh.trace(eye, nav::xz(point)).blocked;
}

std::optional<Nest> Wildlife::nest_for(Slot slot, bool needs_room) const {
  constexpr float kSpotRadiusM = 1.5F;
  const world::HabitatId habitat = bodies.of(slot).habitat;
  const Goal* goal = goals.of(creatures[slot]);
  if (goal != nullptr && goal->spot && goal->habitat == habitat) {
    return Nest{*goal->spot, kSpotRadiusM, habitat};
  }
  const std::vector<world::Site>& sites = rules.habitats[habitat].sites;
  std::optional<Nest> nearest;
  const auto distance_m = [&](glm::vec3 to) { return nav::distance_between(position(slot), to); };
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const world::Site& site = sites[i];
    if (site.kind != kind_of(slot).spawning.site) continue;
    if (needs_room && clutches_at[habitat].at(i) >= site.room) continue;
    if (nearest && distance_m(nearest->position) <= distance_m(site.position)) continue;
    nearest = Nest{site.position, site.radius_m, habitat, static_cast<std::uint8_t>(i)};
  }
  return nearest;
}

bool Wildlife::is_in_cover(world::HabitatId habitat, glm::vec3 point) const {
  return std::ranges::any_of(rules.habitats[habitat].sites, [&](const world::Site& site) {
    return site.kind == world::SiteKind::kPlants &&
           nav::distance_between(site.position, point) <= site.radius_m;
  });
}

double Wildlife::bodies_kg() const {
  double kg = 0;
  for (const Creature& creature : creatures) kg += creature.is_living() ? creature.mass_kg : 0;
  for (const Stock& stock : stocks) {
    for (const Clutch& clutch : stock.clutches) kg += clutch.mass_kg;
  }
  return kg;
}

void Wildlife::aim_at(Slot slot, glm::vec3 point) {
  Body& body = bodies.of(slot);
  body.point = point;
  const float way_s = nav::distance_between(position(slot), point) / body.speed_m_s;
  creatures[slot].give_up_tick = town.tick + static_cast<proto::Tick>((2 * way_s + 3) / kTickS);
}

Slot Wildlife::add(const Creature& creature, Body body) {
  if (free_slots.empty()) {
    free_slots.push_back(creatures.size());
    creatures.emplace_back();
    minds.resize(creatures.size() * mind_bytes);
  }
  const Slot slot = free_slots.back();
  free_slots.pop_back();
  creatures[slot] = creature;
  slots.emplace_hint(slots.end(), creature.id, slot);
  // Neighbours in memory think on the same tick.
  constexpr Slot kThinkTogether = 32;
  creatures[slot].think_tick =
      town.tick + 1 + (slot / kThinkTogether + kThinkTicks - town.tick % kThinkTicks) % kThinkTicks;
  alarms.set(slot, town.tick);
  const std::span<const std::byte> attributes = town.world.program.initial_attributes();
  std::byte* mind = tree_of(slot).attributes;
  std::fill_n(mind, mind_bytes, std::byte{});
  std::ranges::copy(attributes, mind);

  body.slot = slot;
  body.id = creature.id;
  body.species = creature.species;
  body.tick = static_cast<std::uint32_t>(town.tick);
  bodies.add(body);
  Stock& stock = stocks[creature.species];
  ++stock.population;
  ++stock.by_habitat[body.habitat];
  arrived.push_back(slot);
  return slot;
}

void Wildlife::remove(Slot slot, Fate fate) {
  using Reason = proto::Disappearance::Reason;
  constexpr std::array kReasons = {Reason::kOldAge, Reason::kStarved, Reason::kEaten,
                                   Reason::kEmigrated, Reason::kRemoved};
  Creature& creature = creatures[slot];
  const world::HabitatId habitat = bodies.of(slot).habitat;
  if (fate == Fate::kEmigrated || fate == Fate::kRemoved) {
    ledger.emigrated += creature.mass_kg;
  } else {
    pastures.give_back(habitat, position(slot), creature.mass_kg);
  }
  Stock& stock = stocks[creature.species];
  --stock.population;
  --stock.by_habitat[habitat];
  ++(fate == Fate::kRemoved ? stock.removed : stock.lost.at(static_cast<int>(fate)));
  if (creature.known) departed.push_back({creature.id, kReasons.at(static_cast<int>(fate))});
  goals.forget(creature.id);
  slots.erase(creature.id);
  creature.id = proto::kNoNpc;
  bodies.remove(slot);
  alarms.set(slot, Alarms::kOff);
  free_slots.push_back(slot);
  vacated.push_back(slot);
}

void Wildlife::enter_habitat(Slot slot, world::HabitatId habitat) {
  Creature& creature = creatures[slot];
  Body& body = bodies.of(slot);
  Stock& stock = stocks[creature.species];
  --stock.by_habitat[body.habitat];
  ++stock.by_habitat[habitat];
  if (body.habitat != habitat) creature.guards_until_s = 0;
  body.habitat = habitat;
  creature.link = kNoLink;
  creature.leg = 0;
}

void Wildlife::end_task(Slot slot, behaviour::Status status) {
  Creature& creature = creatures[slot];
  creature.task = Task::kNone;
  creature.task_status = status;
  creature.tree_tick = town.tick;
  bodies.of(slot).aim = Aim::kHover;
  alarms.set(slot, town.tick);
}

void Wildlife::note(Slot slot, std::string_view event, std::vector<Note::Field> fields) {
  fields.emplace_back("habitat", habitat_of(slot).name);
  town.notes.push_back(
      {event, creatures[slot].id, kind_of(slot).role, position(slot), std::move(fields)});
}

}  // namespace townsfolk::sim::fauna
