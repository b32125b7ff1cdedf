// Wildlife::serialize. Counts and indexes are not saved, but made again from what is.
#include <algorithm>

#include "server/sim/modules/creatures/soundness.h"
#include "server/sim/modules/creatures/wildlife.h"
#include "server/sim/town/serialize.h"

namespace townsfolk::sim::fauna {
namespace {

class SavedWildlifeReader {
 public:
  SavedWildlifeReader(Wildlife& wildlife, const StateStream& in) : life_(wildlife), in_(in) {}

  void check_creature(const Creature& creature) const {
    in_.require(creature.id >= proto::kFirstPassingId, "a creature's id");
    in_.require(creature.species < life_.rules.species.size(), "a creature's species");
    const world::Species& kind = life_.rules.species[creature.species];
    const auto is_like = [](double trait, double usual) {
      return trait >= usual / 4 && trait <= usual * 2;
    };
    in_.require(is_like(creature.traits.lifespan_s, kind.lifespan_s) &&
                    is_like(creature.traits.length_m, kind.length_m),
                "a creature's traits");
    const auto is_past = [&](proto::Tick tick) { return tick >= 0 && tick <= life_.town.tick; };
    in_.require(is_past(creature.fright_tick) && is_past(creature.doing.activity_start),
                "a creature's ticks");
    for (const Acquaintance who : {creature.other, creature.prey, creature.mother}) check(who);
    check(creature.nest);
  }

  void count_bodies() const {
    for (Stock& stock : life_.stocks) {
      stock.population = 0;
      std::ranges::fill(stock.by_habitat, 0);
    }
    std::vector<proto::NpcId> ids;
    for (const Body& body : life_.bodies.all()) {
      if (body.aim == Aim::kGone) continue;
      check(body);
      ids.push_back(body.id);
      Stock& stock = life_.stocks[body.species];
      in_.require(++stock.population <= life_.rules.species[body.species].cap, "a population");
      ++stock.by_habitat[body.habitat];
    }
    std::ranges::sort(ids);
    in_.require(std::ranges::adjacent_find(ids) == ids.end() &&
                    std::ssize(ids) == std::ranges::count_if(life_.creatures, &Creature::is_living),
                "the creatures' bodies");
  }

  void check_free_slots() const {
    std::vector<Slot> expected;
    for (Slot slot = 0; slot < life_.creatures.size(); ++slot) {
      if (!life_.creatures[slot].is_living()) expected.push_back(slot);
    }
    std::vector<Slot> found = life_.free_slots;
    std::ranges::sort(found);
    in_.require(found == expected, "the free slots of creatures");
  }

  void count_clutches() const {
    for (auto& sites : life_.clutches_at) sites.fill(0);
    for (const Stock& stock : life_.stocks) {
      for (const Clutch& clutch : stock.clutches) {
        in_.require(clutch.nest.habitat != world::kNoHabitat && is_sound_amount(clutch.mass_kg),
                    "a clutch");
        check(clutch.nest);
        check(clutch.mother);
        if (clutch.nest.site == kNoSite) continue;
        ++life_.clutches_at[clutch.nest.habitat].at(clutch.nest.site);
      }
    }
  }

 private:
  void check(Acquaintance who) const {
    in_.require(who.id == proto::kNoNpc || who.slot < life_.creatures.size(), "an acquaintance");
  }

  void check(const Nest& nest) const {
    if (nest.habitat == world::kNoHabitat) return;
    const std::vector<world::Habitat>& habitats = life_.rules.habitats;
    in_.require(nest.habitat < habitats.size() &&
                    (nest.site == kNoSite || nest.site < habitats[nest.habitat].sites.size()),
                "a nest's site");
  }

  void check(const Body& body) const {
    in_.require(life_.is_living({body.slot, body.id}), "a body's creature");
    const Creature& creature = life_.creatures[body.slot];
    const world::Habitat& habitat = life_.rules.habitats[body.habitat];
    in_.require(body.species == creature.species &&
                    habitat.medium == life_.rules.species[body.species].medium,
                "a body's species");
    // A reload follows, which finds it new ground and takes it off its link.
    if (in_.drift().ground) return;
    in_.require(
        habitat.medium != world::Medium::kGround || body.polygon < life_.town.mesh.polygon_count(),
        "a body's ground");
    const bool linked = creature.link < habitat.links.size();
    const bool travels = creature.task == Task::kTravelling;
    in_.require(linked || (creature.link == kNoLink && !travels), "a creature's link");
    in_.require(creature.is_under_way() == (body.aim == Aim::kLink) &&
                    (!creature.is_under_way() ||
                     (travels && creature.leg < habitat.links[creature.link].path.size())),
                "a creature's way along its link");
  }

  Wildlife& life_;
  const StateStream& in_;
};

}  // namespace

void Wildlife::serialize(StateStream& stream) {
  const SavedWildlifeReader reader(*this, stream);
  const std::size_t slot_count = stream.item_count(creatures.size());
  stream.require(slot_count <= rules.cap_total(), "the number of creatures");
  if (stream.reading()) {
    creatures.assign(slot_count, {});
    minds.assign(slot_count * mind_bytes, {});
    alarms = Alarms(rules.cap_total());
    slots.clear();
    arrived.clear();
    shown.clear();
    departed.clear();
    vacated.clear();
  }
  for (Slot slot = 0; slot < slot_count; ++slot) {
    Creature& creature = creatures[slot];
    stream.fields(creature.id);
    if (!creature.is_living()) continue;
    stream.fields(creature);
    const proto::Tick due = stream.value(alarms.due(slot));
    if (stream.reading()) {
      reader.check_creature(creature);
      slots.emplace(creature.id, slot);
      alarms.set(slot, due);
      // Readers start from nothing.
      arrived.push_back(slot);
    }
    serialize_activity(town.world, creature.doing.activity, stream);
    serialize_animation(town.world, creature.doing.animation, stream);
    const behaviour::Instance tree = tree_of(slot);
    serialize_attributes(town, tree.attributes, stream);
    if (creature.has_tree) serialize_tree_state(town.world, tree.tree, tree.state, stream);
  }
  bodies.serialize(stream, rules, slot_count, town.tick);
  for (const Body& body : bodies.all()) {
    if (!body.expresses || body.aim == Aim::kGone) continue;
    stream.field_below(creatures[body.slot].doing.feeling.expression, town.world.expressions.size(),
                       "a creature's expression");
  }
  kin.serialize(stream, slot_count);
  stream.fields(free_slots, ledger, pastures, goals, tree_faults);
  for (Stock& stock : stocks) {
    stream.fields(stock.clutches, stock.born, stock.capped, stock.lost, stock.migrations);
  }
  if (!stream.reading()) return;
  reader.check_free_slots();
  reader.count_bodies();
  reader.count_clutches();
}

}  // namespace townsfolk::sim::fauna
