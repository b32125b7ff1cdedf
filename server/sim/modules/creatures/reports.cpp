#include "server/sim/modules/creatures/reports.h"

#include <fmt/core.h>

#include <functional>
#include <numeric>

#include "townsfolk/v1/life.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim::creatures {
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

std::string status_of(const Ecosystem& ecosystem, Slot slot) {
  constexpr std::array<std::string_view, 8> kDoing = {"wandering", "moving with its kind",
                                                      "courting",  "guarding its brood",
                                                      "feeding",   "migrating",
                                                      "spawning",  "fleeing"};
  constexpr std::array<std::string_view, 4> kWhy = {"for want of food", "from predators",
                                                    "to spawn", "for its goal"};
  const Creature& creature = ecosystem.creatures[slot];
  const world::Habitat& habitat = ecosystem.habitat_of(slot);
  if (ecosystem.bodies.of(slot).held) return "held by the game";
  if (creature.behaviour != life::Behaviour::kMigrate || creature.link == kNoLink) {
    return fmt::format("{} in {}", name_in(kDoing, creature.behaviour), habitat.name);
  }
  const world::HabitatId to = habitat.links[creature.link].to;
  return fmt::format("leaving {} for {}, {}", habitat.name,
                     to == world::kOutside ? "the outside" : ecosystem.rules.habitats[to].name,
                     name_in(kWhy, creature.migration_reason));
}

void view_creature(const Ecosystem& ecosystem, Slot slot, v1::CreatureView& view) {
  const Creature& creature = ecosystem.creatures[slot];
  const Vitals vitals = ecosystem.vitals(slot);
  const bool mature = vitals.drives.development >= ecosystem.species_of(slot).growth.maturity;
  view.set_habitat(ecosystem.habitat_of(slot).name);
  view.set_behaviour(name_in(life::kBehaviourNames, creature.behaviour));
  view.set_female(ecosystem.bodies.of(slot).female);
  view.set_stage(mature ? "mature" : "old");
  if (vitals.young) view.set_stage("young");
  view.set_generation(creature.generation);
  view.set_age_s(ecosystem.now_s() - creature.born_s);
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
  if (const CreatureGoal* goal = ecosystem.goals.of(creature)) {
    view.set_goal(fmt::format("{} {} from {} until {}", goal->spawn ? "spawn at" : "be at",
                              ecosystem.rules.habitats[goal->habitat].name,
                              schedule::format_time_of_day(goal->by.time_s()),
                              schedule::format_time_of_day(goal->until.time_s())));
  }
}

void list_running_nodes(const Ecosystem& ecosystem, Slot slot, v1::Explanation& explanation) {
  const Creature& creature = ecosystem.creatures[slot];
  if (!creature.has_tree) return;
  const behaviour::Program& program = ecosystem.town.world.program;
  for (const std::uint32_t index : behaviour::running_nodes(
           program, ecosystem.template_of(slot).tree, ecosystem.tree_state(slot))) {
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

void count_habitat(const Ecosystem& ecosystem, world::HabitatId id, v1::Census::Habitat& out) {
  const world::Habitat& habitat = ecosystem.rules.habitats[id];
  out.set_name(habitat.name);
  out.set_medium(name_in(world::kMediumNames, habitat.medium));
  set_point(*out.mutable_low(), habitat.volume.low);
  set_point(*out.mutable_high(), habitat.volume.high);
  out.set_round(habitat.volume.round);
  out.set_food_kg(ecosystem.food.food_kg(id));
  out.set_food_capacity_kg(habitat.food.capacity_kg);
  out.set_food_warning_kg(habitat.food.capacity_kg * habitat.food.warning_share);
  out.set_tile_columns(habitat.tiles.x);
  for (int tile = 0; tile < std::ssize(habitat.tile_points); ++tile) {
    out.mutable_tile_fullness()->push_back(
        static_cast<char>(proto::round_to_int(255 * ecosystem.food.fullness(id, tile))));
  }
  for (std::size_t i = 0; i < habitat.sites.size(); ++i) {
    v1::Census::Site& site = *out.add_sites();
    site.set_kind(name_in(world::kSiteKindNames, habitat.sites[i].kind));
    set_point(*site.mutable_position(), habitat.sites[i].position);
    site.set_radius_m(habitat.sites[i].radius_m);
    site.set_clutches(ecosystem.clutches_at[id].at(i));
  }
  for (const world::HabitatLink& link : habitat.links) {
    if (link.to != world::kOutside) out.add_links(link.to);
  }
  for (const Population& population : ecosystem.populations)
    out.add_populations(population.by_habitat[id]);
}

double eggs_of(const Population& population) {
  double eggs = 0;
  for (const Clutch& clutch : population.clutches) eggs += clutch.brood.size;
  return eggs;
}

void count_species(const world::Species& kind, const Population& population,
                   v1::Census::Species& out) {
  const auto lost = [&](LossCause cause) { return population.lost.at(static_cast<int>(cause)); };
  out.set_name(kind.name);
  out.set_medium(name_in(world::kMediumNames, kind.medium));
  out.set_hunts(kind.hunts());
  out.set_population(population.count);
  out.set_cap(kind.cap);
  out.set_eggs(static_cast<std::uint32_t>(std::min<double>(eggs_of(population), UINT32_MAX)));
  out.set_born(population.born);
  out.set_died_of_age(lost(LossCause::kOldAge));
  out.set_starved(lost(LossCause::kStarved));
  out.set_eaten(lost(LossCause::kEaten));
  out.set_emigrated(lost(LossCause::kEmigrated));
  out.set_migrations(std::reduce(population.migrations.begin(), population.migrations.end()));
  out.set_capped(population.capped);
}

void explain_creature(const Ecosystem& ecosystem, Slot slot, v1::Explanation& explanation) {
  const Creature& creature = ecosystem.creatures[slot];
  const Body& body = ecosystem.bodies.of(slot);
  const schedule::Moment now = ecosystem.town.now();
  explanation.set_npc_id(creature.id);
  explanation.set_role(ecosystem.species_of(slot).name);
  explanation.set_home(ecosystem.habitat_of(slot).name);
  const bool failed = creature.has_tree && ecosystem.town.entities.doing(slot).activity == 0;
  explanation.set_status(failed ? "doing nothing: its template failed"
                                : status_of(ecosystem, slot));
  set_point(*explanation.mutable_position(), ecosystem.position(slot));
  set_calendar(*explanation.mutable_now(), now);
  if (body.aim != Aim::kHover && body.aim != Aim::kSchool)
    set_point(*explanation.add_route(), body.point);
  list_running_nodes(ecosystem, slot, explanation);
  const std::int64_t now_s = schedule::floor_divide(now.ms, 1000);
  for (const BehaviourChange& change : creature.history()) {
    v1::Explanation::Decision& decision = *explanation.add_decisions();
    const auto ago_s = static_cast<std::int32_t>(static_cast<std::uint32_t>(now_s) - change.second);
    set_calendar(*decision.mutable_at(), {(now_s - ago_s) * 1000});
    decision.set_text(fmt::format("chose to {}, with appetite {}%, libido {}% and fear {}%",
                                  name_in(life::kBehaviourNames, change.behaviour),
                                  change.appetite_percent, change.libido_percent,
                                  change.fear_percent));
  }
  view_creature(ecosystem, slot, *explanation.mutable_creature());
}

void take_census(const Ecosystem& ecosystem, v1::Census& census) {
  census.set_elapsed_s(ecosystem.now_s());
  for (std::size_t id = 0; id < ecosystem.rules.habitats.size(); ++id) {
    count_habitat(ecosystem, id, *census.add_habitats());
  }
  std::vector<double> generations(ecosystem.populations.size());
  for (const Creature& creature : ecosystem.creatures) {
    if (creature.is_living()) generations[creature.species] += creature.generation;
  }
  for (std::size_t id = 0; id < ecosystem.populations.size(); ++id) {
    v1::Census::Species& species = *census.add_species();
    count_species(ecosystem.rules.species[id], ecosystem.populations[id], species);
    species.set_generation(
        static_cast<float>(generations[id] / std::max(species.population(), 1U)));
  }
  const MassBalance& balance = ecosystem.balance;
  v1::Census::Ledger& out = *census.mutable_ledger();
  out.set_food(ecosystem.food.total_kg());
  out.set_bodies(ecosystem.bodies_kg());
  out.set_first_food(balance.first_food);
  out.set_first_bodies(balance.first_bodies);
  out.set_regrown(balance.regrown);
  out.set_added(balance.added);
  out.set_removed(balance.removed);
  out.set_grazed(balance.grazed);
  out.set_burnt(balance.burnt);
  out.set_returned(balance.returned);
  out.set_emigrated(balance.emigrated);
}

void add_metrics(const Ecosystem& ecosystem, std::vector<Metric>& metrics) {
  using enum Metric::Kind;
  const world::LifeRules& rules = ecosystem.rules;
  const auto add = [&](Metric metric, auto value, Metric::Label label, Metric::Label second = {}) {
    metric.value = static_cast<double>(value);
    metric.label = label;
    metric.second_label = second;
    metrics.push_back(metric);
  };
  const auto each_species = [&](const auto& visit) {
    for (std::size_t id = 0; id < rules.species.size(); ++id) {
      visit(rules.species[id], ecosystem.populations[id],
            Metric::Label{"species", rules.species[id].name});
    }
  };
  each_species(
      [&](const world::Species& kind, const Population& population, Metric::Label species) {
        for (const world::HabitatId habitat : kind.range) {
          add({"creatures", "Living creatures"}, population.by_habitat[habitat], species,
              {"habitat", rules.habitats[habitat].name});
        }
      });
  each_species([&](const world::Species&, const Population& population, Metric::Label species) {
    add({"creature_births_total", "Creatures born or hatched", kCounter}, population.born, species);
  });
  each_species([&](const world::Species&, const Population& population, Metric::Label species) {
    add({"creature_births_capped_total", "Young lost because the species was at its cap", kCounter},
        population.capped, species);
  });
  each_species([&](const world::Species&, const Population& population, Metric::Label species) {
    const Metric losses{"creature_losses_total", "Creatures that died or left the world", kCounter};
    for (std::size_t cause = 0; cause < kLossCauseNames.size(); ++cause) {
      add(losses, population.lost.at(cause), species, {"cause", kLossCauseNames.at(cause)});
    }
    add(losses, population.removed, species, {"cause", "removed"});
  });
  each_species([&](const world::Species&, const Population& population, Metric::Label species) {
    for (std::size_t reason = 0; reason < kMigrationReasonNames.size(); ++reason) {
      add({"creature_migrations_total", "Moves from one habitat to another", kCounter},
          population.migrations.at(reason), species, {"reason", kMigrationReasonNames.at(reason)});
    }
  });
  for (std::size_t id = 0; id < rules.habitats.size(); ++id) {
    add({"habitat_food_grams", "Food in a habitat"}, 1000.0 * ecosystem.food.food_kg(id),
        {"habitat", rules.habitats[id].name});
  }
  add({"creature_tree_faults_total", "Creatures' trees that were aborted by a fault", kCounter},
      ecosystem.tree_faults, {});
}

}  // namespace

void connect_reports(const Ecosystem& ecosystem, Hooks& hooks) {
  hooks.explain.connect([&ecosystem](proto::NpcId id, v1::Explanation& explanation) {
    if (const auto slot = ecosystem.find(id)) explain_creature(ecosystem, *slot, explanation);
  });
  hooks.census.connect(std::bind_front(take_census, std::cref(ecosystem)));
  hooks.metrics.connect(std::bind_front(add_metrics, std::cref(ecosystem)));
}

}  // namespace townsfolk::sim::creatures
