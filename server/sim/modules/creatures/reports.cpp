#include "server/sim/modules/creatures/reports.h"

#include <fmt/core.h>

#include <numeric>

#include "townsfolk/v1/life.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim::fauna {
namespace {

void set_point(v1::Point& out, glm::vec3 point) {
  out.set_x(point.x);
  out.set_y(point.y);
  out.set_z(point.z);
}

void set_calendar(v1::Calendar& out, schedule::Moment moment) {
  out.set_day(moment.day());
  out.set_second(moment.time_ms() / 1000.0);
}

template <typename Enum, std::size_t Count>
std::string name_in(const std::array<std::string_view, Count>& names, Enum value) {
  return std::string(names.at(static_cast<std::size_t>(value)));
}

std::string status_of(const Wildlife& wildlife, Slot slot) {
  constexpr std::array<std::string_view, 8> kDoing = {"wandering", "moving with its kind",
                                                      "courting",  "guarding its brood",
                                                      "feeding",   "migrating",
                                                      "spawning",  "fleeing"};
  constexpr std::array<std::string_view, 4> kWhy = {"for want of food", "from predators",
                                                    "to spawn", "for its goal"};
  const Creature& creature = wildlife.creatures[slot];
  const world::Habitat& habitat = wildlife.habitat_of(slot);
  if (wildlife.bodies.of(slot).held) return "held by the game";
  if (creature.behaviour != life::Behaviour::kMigrate || creature.link == kNoLink) {
    return fmt::format("{} in {}", name_in(kDoing, creature.behaviour), habitat.name);
  }
  const world::HabitatId to = habitat.links[creature.link].to;
  return fmt::format("leaving {} for {}, {}", habitat.name,
                     to == world::kOutside ? "the outside" : wildlife.rules.habitats[to].name,
                     name_in(kWhy, creature.motive));
}

void view_creature(const Wildlife& wildlife, Slot slot, v1::CreatureView& view) {
  const Creature& creature = wildlife.creatures[slot];
  const Vitals vitals = wildlife.vitals(slot);
  const bool mature = vitals.drives.development >= wildlife.kind_of(slot).growth.maturity;
  view.set_habitat(wildlife.habitat_of(slot).name);
  view.set_behaviour(name_in(life::kBehaviourNames, creature.behaviour));
  view.set_female(wildlife.bodies.of(slot).female);
  view.set_stage(mature ? "mature" : "old");
  if (vitals.young) view.set_stage("young");
  view.set_generation(creature.generation);
  view.set_age_s(wildlife.now_s() - creature.born_s);
  view.set_lifespan_s(creature.traits.lifespan_s);
  view.set_length_m(vitals.length_m);
  view.set_weight_kg(static_cast<float>(creature.mass_kg));
  view.set_development(vitals.drives.development);
  view.set_appetite(vitals.drives.appetite);
  view.set_libido(vitals.drives.libido);
  view.set_fear(vitals.drives.fear);
  view.set_food_seen(creature.food_seen);
  view.set_danger_seen(creature.danger_seen);
  view.set_habitat_choice(name_in(life::kHabitatChoiceNames, creature.choice));
  view.set_carries_brood(creature.carries);
  if (const Goal* goal = wildlife.goals.of(creature)) {
    view.set_goal(fmt::format("{} {} from {} until {}", goal->spawn ? "spawn at" : "be at",
                              wildlife.rules.habitats[goal->habitat].name,
                              schedule::format_time_of_day(goal->by.time_s()),
                              schedule::format_time_of_day(goal->until.time_s())));
  }
}

void list_running_nodes(const Wildlife& wildlife, Slot slot, v1::Explanation& explanation) {
  const Creature& creature = wildlife.creatures[slot];
  if (!creature.has_tree) return;
  const behaviour::Program& program = wildlife.town.world.program;
  const behaviour::TreeId tree =
      wildlife.kind_of(slot).templates.at(static_cast<int>(creature.behaviour)).tree;
  const std::byte* state = wildlife.mind_of(slot).data() + program.initial_attributes().size();
  for (const std::uint32_t index : behaviour::running_nodes(program, tree, state)) {
    const behaviour::NodeInfo& info = program.nodes()[index];
    v1::Explanation::TreeNode& node = *explanation.add_running_path();
    node.set_node_id(info.id);
    node.set_label(info.label);
    for (std::uint32_t up = info.parent; up != behaviour::NodeInfo::kNoParent;
         up = program.nodes()[up].parent) {
      node.set_depth(node.depth() + 1);
    }
  }
}

void count_habitat(const Wildlife& wildlife, world::HabitatId id, v1::Census::Habitat& out) {
  const world::Habitat& habitat = wildlife.rules.habitats[id];
  out.set_name(habitat.name);
  out.set_medium(name_in(world::kMediumNames, habitat.medium));
  set_point(*out.mutable_low(), habitat.volume.low);
  set_point(*out.mutable_high(), habitat.volume.high);
  out.set_round(habitat.volume.round);
  out.set_food_kg(wildlife.pastures.food_kg(id));
  out.set_food_capacity_kg(habitat.food.capacity_kg);
  out.set_food_warning_kg(habitat.food.capacity_kg * habitat.food.warning_share);
  out.set_tile_columns(habitat.tiles.x);
  for (int tile = 0; tile < std::ssize(habitat.tile_points); ++tile) {
    out.mutable_tile_fullness()->push_back(
        static_cast<char>(proto::round_to_int(255 * wildlife.pastures.fullness(id, tile))));
  }
  for (std::size_t i = 0; i < habitat.sites.size(); ++i) {
    v1::Census::Site& site = *out.add_sites();
    site.set_kind(name_in(world::kSiteKindNames, habitat.sites[i].kind));
    set_point(*site.mutable_position(), habitat.sites[i].position);
    site.set_radius_m(habitat.sites[i].radius_m);
    site.set_clutches(wildlife.clutches_at[id].at(i));
  }
  for (const world::HabitatLink& link : habitat.links) {
    if (link.to != world::kOutside) out.add_links(link.to);
  }
  for (const Stock& stock : wildlife.stocks) out.add_populations(stock.by_habitat[id]);
}

double eggs_of(const Stock& stock) {
  double eggs = 0;
  for (const Clutch& clutch : stock.clutches) eggs += clutch.brood.size;
  return eggs;
}

void count_species(const world::Species& kind, const Stock& stock, v1::Census::Species& out) {
  const auto lost = [&](Fate fate) { return stock.lost.at(static_cast<int>(fate)); };
  out.set_name(kind.name);
  out.set_medium(name_in(world::kMediumNames, kind.medium));
  out.set_hunts(kind.hunts());
  out.set_population(stock.population);
  out.set_cap(kind.cap);
  out.set_eggs(static_cast<std::uint32_t>(std::min<double>(eggs_of(stock), UINT32_MAX)));
  out.set_born(stock.born);
  out.set_died_of_age(lost(Fate::kOldAge));
  out.set_starved(lost(Fate::kStarved));
  out.set_eaten(lost(Fate::kEaten));
  out.set_emigrated(lost(Fate::kEmigrated));
  out.set_migrations(std::reduce(stock.migrations.begin(), stock.migrations.end()));
  out.set_capped(stock.capped);
}

}  // namespace

void explain_creature(const Wildlife& wildlife, Slot slot, v1::Explanation& explanation) {
  const Creature& creature = wildlife.creatures[slot];
  const Body& body = wildlife.bodies.of(slot);
  const schedule::Moment now = wildlife.town.now();
  explanation.set_npc_id(creature.id);
  explanation.set_role(wildlife.kind_of(slot).name);
  explanation.set_home(wildlife.habitat_of(slot).name);
  const bool failed = creature.has_tree && creature.doing.activity == 0;
  explanation.set_status(failed ? "doing nothing: its template failed" : status_of(wildlife, slot));
  set_point(*explanation.mutable_position(), wildlife.position(slot));
  set_calendar(*explanation.mutable_now(), now);
  if (body.aim != Aim::kHover && body.aim != Aim::kSchool)
    set_point(*explanation.add_route(), body.point);
  list_running_nodes(wildlife, slot, explanation);
  const std::int64_t now_s = schedule::floor_divide(now.ms, 1000);
  for (const Turn& turn :
       std::span(creature.turns)
           .last(std::min<std::size_t>(creature.turn_count, creature.turns.size()))) {
    v1::Explanation::Decision& decision = *explanation.add_decisions();
    const auto ago_s = static_cast<std::int32_t>(static_cast<std::uint32_t>(now_s) - turn.second);
    set_calendar(*decision.mutable_at(), {(now_s - ago_s) * 1000});
    decision.set_text(fmt::format("chose to {}, with appetite {}%, libido {}% and fear {}%",
                                  name_in(life::kBehaviourNames, turn.behaviour), turn.appetite,
                                  turn.libido, turn.fear));
  }
  view_creature(wildlife, slot, *explanation.mutable_creature());
}

void record_wildlife(const Wildlife& wildlife, const RecordVisitor& visit) {
  NpcRecord record{.creature = true};
  for (Slot slot = 0; slot < wildlife.creatures.size(); ++slot) {
    const Creature& creature = wildlife.creatures[slot];
    if (!creature.is_living()) continue;
    const life::Drives drives = wildlife.vitals(slot).drives;
    record.id = creature.id;
    record.role = wildlife.kind_of(slot).name;
    record.home = wildlife.habitat_of(slot).name;
    record.activity = {};
    if (creature.doing.activity != 0) {
      record.activity = wildlife.town.world.templates[creature.doing.activity - 1];
    }
    record.position = wildlife.position(slot);
    record.attributes = {
        {"trait", "sex", std::string_view(wildlife.bodies.of(slot).female ? "female" : "male")},
        {"trait", "generation", static_cast<double>(creature.generation)},
        {"trait", "age_s", wildlife.now_s() - creature.born_s},
        {"trait", "lifespan_s", creature.traits.lifespan_s},
        {"trait", "length_m", creature.traits.length_m},
        {"drive", "development", drives.development},
        {"drive", "appetite", drives.appetite},
        {"drive", "libido", drives.libido},
        {"drive", "fear", drives.fear}};
    visit(record);
  }
}

void count_wildlife(const Wildlife& wildlife, v1::Census& census) {
  census.set_elapsed_s(wildlife.now_s());
  for (std::size_t id = 0; id < wildlife.rules.habitats.size(); ++id) {
    count_habitat(wildlife, id, *census.add_habitats());
  }
  std::vector<double> generations(wildlife.stocks.size());
  for (const Creature& creature : wildlife.creatures) {
    if (creature.is_living()) generations[creature.species] += creature.generation;
  }
  for (std::size_t id = 0; id < wildlife.stocks.size(); ++id) {
    v1::Census::Species& species = *census.add_species();
    count_species(wildlife.rules.species[id], wildlife.stocks[id], species);
    species.set_generation(
        static_cast<float>(generations[id] / std::max(species.population(), 1U)));
  }
  const Ledger& ledger = wildlife.ledger;
  v1::Census::Ledger& out = *census.mutable_ledger();
  out.set_food(wildlife.pastures.total_kg());
  out.set_bodies(wildlife.bodies_kg());
  out.set_first_food(ledger.first_food);
  out.set_first_bodies(ledger.first_bodies);
  out.set_regrown(ledger.regrown);
  out.set_added(ledger.added);
  out.set_removed(ledger.removed);
  out.set_grazed(ledger.grazed);
  out.set_burnt(ledger.burnt);
  out.set_returned(ledger.returned);
  out.set_emigrated(ledger.emigrated);
}

void measure_wildlife(const Wildlife& wildlife, std::vector<Metric>& measures) {
  using enum Metric::Kind;
  const world::LifeRules& rules = wildlife.rules;
  const auto add = [&](Metric metric, auto value, Metric::Label label, Metric::Label second = {}) {
    metric.value = static_cast<double>(value);
    metric.label = label;
    metric.second_label = second;
    measures.push_back(metric);
  };
  const auto each_species = [&](const auto& visit) {
    for (std::size_t id = 0; id < rules.species.size(); ++id) {
      visit(rules.species[id], wildlife.stocks[id],
            Metric::Label{"species", rules.species[id].name});
    }
  };
  each_species([&](const world::Species& kind, const Stock& stock, Metric::Label species) {
    for (const world::HabitatId habitat : kind.range) {
      add({"creatures", "Living creatures"}, stock.by_habitat[habitat], species,
          {"habitat", rules.habitats[habitat].name});
    }
  });
  each_species([&](const world::Species&, const Stock& stock, Metric::Label species) {
    add({"creature_births_total", "Creatures born or hatched", kCounter}, stock.born, species);
  });
  each_species([&](const world::Species&, const Stock& stock, Metric::Label species) {
    add({"creature_births_capped_total", "Young lost because the species was at its cap", kCounter},
        stock.capped, species);
  });
  each_species([&](const world::Species&, const Stock& stock, Metric::Label species) {
    const Metric losses{"creature_losses_total", "Creatures that died or left the world", kCounter};
    for (std::size_t fate = 0; fate < kFateNames.size(); ++fate) {
      add(losses, stock.lost.at(fate), species, {"cause", kFateNames.at(fate)});
    }
    add(losses, stock.removed, species, {"cause", "removed"});
  });
  each_species([&](const world::Species&, const Stock& stock, Metric::Label species) {
    for (std::size_t motive = 0; motive < kMotiveNames.size(); ++motive) {
      add({"creature_migrations_total", "Moves from one habitat to another", kCounter},
          stock.migrations.at(motive), species, {"reason", kMotiveNames.at(motive)});
    }
  });
  for (std::size_t id = 0; id < rules.habitats.size(); ++id) {
    add({"habitat_food_grams", "Food in a habitat"}, 1000.0 * wildlife.pastures.food_kg(id),
        {"habitat", rules.habitats[id].name});
  }
  add({"creature_tree_faults_total", "Creatures' trees that were aborted by a fault", kCounter},
      wildlife.tree_faults, {});
}

}  // namespace townsfolk::sim::fauna
