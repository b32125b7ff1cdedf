#include <fmt/core.h>

#include <cmath>

#include "cognition/behaviour/vocabulary.h"
#include "server/world/keys/life_keys.h"
#include "server/world/life/read_life.h"

namespace townsfolk::world {
namespace {

constexpr double kLifespanMaxS = 36'500.0 * schedule::kSecondsPerDay;
// A creature thinks once in a real second.
constexpr double kLifespanMinRealS = 10;
constexpr std::size_t kGoalsMax = 16;
constexpr std::array<std::string_view, life::kBehaviourNames.size()> kUsualTemplates = {
    "wander", "school", "court", "guard_brood", "feed", "migrate", "spawn", "escape"};

class SpeciesReader {
 public:
  SpeciesReader(Loading& loading, const LifeRules& rules, const YamlNode& node, Species& kind)
      : loading_(loading), read_(loading.read), rules_(rules), node_(node), kind_(kind) {}

  void read() {
    read_role();
    read_range();
    read_numbers();
    read_body();
    read_senses();
    read_diet();
    read_feeding();
    read_drives();
    read_spawning();
    read_templates();
    for (const YamlNode& goal : read_.list(node_.find("goals"))) read_goal(goal);
  }

 private:
  // The value of a key in one of the species' maps, once that map has been checked.
  static const YamlNode* in(const YamlNode* map, std::string_view key) {
    return map != nullptr && map->is_map() ? map->find(key) : nullptr;
  }
  const YamlNode* section(std::string_view key, Keys keys) {
    const YamlNode* map = node_.find(key);
    return read_.is_map_of(map, quote(key), keys) ? map : nullptr;
  }
  double game_time_s(const YamlNode* node, double share_of_life) const {
    return read_.duration_s(node, 1, kLifespanMaxS).value_or(share_of_life * kind_.lifespan_s);
  }

  void read_role() {
    std::vector<std::string>& roles = loading_.world.roles;
    if (!kind_.name.empty() && std::ranges::count(roles, kind_.name) > 0 &&
        index_named(rules_.species, kind_.name) == &kind_ - rules_.species.data()) {
      read_.error(node_.find("name")->at,
                  quote(kind_.name) + " is also a role among 'people'; rename one");
    }
    kind_.role = roles.size();
    roles.push_back(kind_.name);
  }

  void refuse_range(const YamlNode& item) const {
    const std::optional<std::string> name = read_.name(&item);
    if (!name) return;
    std::vector<std::string_view> known(kMediumNames.begin(), kMediumNames.end());
    for (const Habitat& habitat : rules_.habitats) known.emplace_back(habitat.name);
    read_.error(item.at, fmt::format("there is no habitat or medium {}; {}", quote(*name),
                                     suggest(*name, known)));
  }

  void add_to_range(const YamlNode& item) {
    const auto medium = std::ranges::find(kMediumNames, item.text) - kMediumNames.begin();
    const bool is_medium = medium < std::ssize(kMediumNames);
    const auto named = is_medium ? std::nullopt : index_named(rules_.habitats, item.text);
    if (!is_medium && !named) return refuse_range(item);
    bool any = false;
    for (std::size_t id = 0; id < rules_.habitats.size(); ++id) {
      const Habitat& habitat = rules_.habitats[id];
      if (named != id && static_cast<int>(habitat.medium) != medium) continue;
      any = true;
      if (kind_.range.empty()) kind_.medium = habitat.medium;
      if (habitat.medium != kind_.medium) {
        return read_.error(
            item.at, fmt::format("{} is not {}; a species lives in one medium", quote(habitat.name),
                                 kMediumNames[static_cast<int>(kind_.medium)]));
      }
      if (!kind_.lives_in(id)) kind_.range.push_back(id);
    }
    if (is_medium && !any) {
      read_.error(item.at,
                  fmt::format("no habitat suits {}; add one with `medium: {}` to 'habitats'",
                              quote(kind_.name), item.text));
    }
  }

  std::optional<HabitatId> read_own_habitat(const YamlNode* node) const {
    const std::optional<HabitatId> habitat = read_habitat_name(read_, node, rules_);
    if (!habitat || kind_.lives_in(*habitat)) return habitat;
    read_.error(node->at, fmt::format("{} does not live in {}; add that to 'lives_in'",
                                      quote(kind_.name), quote(node->text)));
    return std::nullopt;
  }

  void read_range() {
    const YamlNode* lives_in = read_.required(node_, "lives_in", "[pond]");
    if (lives_in != nullptr && YamlReader::one_or_more(lives_in).empty()) {
      read_.error(lives_in->at, fmt::format("no habitat suits {}; name one, or a medium: [pond]",
                                            quote(kind_.name)));
    }
    for (const YamlNode& item : YamlReader::one_or_more(lives_in)) add_to_range(item);
    for (const YamlNode& item : YamlReader::one_or_more(node_.find("starts_in"))) {
      if (const auto habitat = read_own_habitat(&item)) kind_.starts_in.push_back(*habitat);
    }
    if (kind_.starts_in.empty()) kind_.starts_in = kind_.range;
  }

  void read_numbers() {
    kind_.count = read_.integer(node_.find("count"), 0, kCreaturesMax).value_or(20);
    const auto cap = read_.integer(node_.find("cap"), 1, kCreaturesMax);
    kind_.cap = cap.value_or(std::clamp<std::int64_t>(4 * kind_.count, 1, kCreaturesMax));
    if (kind_.count > kind_.cap) {
      read_.error(node_.find("cap")->at,
                  fmt::format("the cap is under the count of {}; raise it", kind_.count));
    }
    const YamlNode* lifespan = read_.required(node_, "lifespan", "3d");
    const double least_s = std::ceil(kLifespanMinRealS * loading_.world.clock.game_s_per_real_s());
    const auto lifespan_s = read_.duration_s(lifespan, 0, kLifespanMaxS);
    kind_.lifespan_s = lifespan_s.value_or(least_s);
    if (kind_.lifespan_s < least_s) {
      read_.error(lifespan->at, fmt::format("nothing can grow up in so short a life; make it at "
                                            "least {}, which is {:g} real seconds at this "
                                            "'day_length'",
                                            schedule::format_duration(least_s), kLifespanMinRealS));
    }
  }

  void read_body() {
    read_into(kind_.length_m, read_, node_.find("length"), 0.005, 30);
    kind_.weight_kg = 10 * kind_.length_m * kind_.length_m * kind_.length_m;
    read_into(kind_.weight_kg, read_, node_.find("weight"), 1e-6, 1e6);
    kind_.speed_m_s =
        std::clamp(4 * kind_.length_m, 0.3F, 2.0F) * (kind_.medium == Medium::kAir ? 4.0F : 1.0F);
    read_into(kind_.speed_m_s, read_, node_.find("speed"), 0.1, 30);
    read_into(kind_.variation, read_, node_.find("variation"), 0, 0.3);
    kind_.schools = read_.flag(node_.find("schools")).value_or(true);
    kind_.spacing_m = std::max(3 * kind_.length_m, 0.4F * kind_.speed_m_s);
    read_into(kind_.spacing_m, read_, node_.find("spacing"), 0.05, 100);
    const YamlNode* growth = section("growth", kGrowthKeys);
    read_into(kind_.growth.rate, read_, in(growth, "rate"), 0.1, 1000);
    read_into(kind_.growth.delay, read_, in(growth, "delay"), 0, 0.4);
    read_into(kind_.growth.maturity, read_, in(growth, "maturity"), 0.01, 1);
    if (const float peak = life::development(1, 2, kind_.growth); peak <= kind_.growth.maturity) {
      read_.error(growth->at, fmt::format("development reaches only {:.2f}, so none would mature; "
                                          "raise 'rate' or lower 'maturity'",
                                          peak));
    }
  }

  void read_senses() {
    const YamlNode* map = section("senses", kCreatureSensesKeys);
    float sight_m = std::clamp(std::max(20 * kind_.length_m, 2 * kind_.speed_m_s), 4.0F, 30.0F);
    read_into(sight_m, read_, in(map, "sight"), 0.5, behaviour::kReachMaxM);
    float field_degrees = 300;
    read_into(field_degrees, read_, in(map, "field"), 10, 360);
    float hearing_m = sight_m / 2;
    read_into(hearing_m, read_, in(map, "hearing"), 0.01, behaviour::kReachMaxM);
    const float side_rad = field_degrees / 2 * perception::kRadPerDegree;
    const float rise_rad = std::min(side_rad, 80 * perception::kRadPerDegree);
    kind_.senses = {{sight_m, -side_rad, side_rad, -rise_rad, rise_rad},
                    {hearing_m, hearing_m, hearing_m}};
    kind_.reach_m = std::max(sight_m, hearing_m);
  }

  void read_diet() {
    const YamlNode* eats = node_.find("eats");
    kind_.feeding.grazes = eats == nullptr;
    for (const YamlNode& item : YamlReader::one_or_more(eats)) {
      const std::optional<std::string> name = read_.name(&item);
      if (!name) continue;
      const std::optional<SpeciesId> prey = index_named(rules_.species, *name);
      if (*name == "food") {
        kind_.feeding.grazes = true;
      } else if (!prey) {
        read_.error(item.at, none_named("species", rules_.species, *name) +
                                 " ('food' is what grows in a habitat)");
      } else if (*name == kind_.name) {
        read_.error(item.at, "a species cannot eat its own kind; name another, or 'food'");
      } else {
        kind_.feeding.prey.set(*prey);
      }
    }
  }

  void read_feeding() {
    const YamlNode* map = section("feeding", kFeedingKeys);
    Feeding& feeding = kind_.feeding;
    read_into(feeding.meal_share, read_, in(map, "meal"), 0.001, 10);
    read_into(feeding.meal_exponent, read_, in(map, "exponent"), 0.5, 2);
    feeding.digestion_s = game_time_s(in(map, "digestion"), 0.1);
    read_into(feeding.starves_after_meals, read_, in(map, "starves_after"), 1, 1000);
    read_into(feeding.catch_chance, read_, in(map, "catches"), 0, 1);
  }

  void read_drives() {
    const YamlNode* fear = section("fear", kFearKeys);
    Fearing& fearing = kind_.fearing;
    fearing.panic_m = kind_.reach_m / 5;
    read_into(fearing.panic_m, read_, in(fear, "distance"), 0.01, 100);
    fearing.half_life_real_s = static_cast<float>(
        read_.duration_s(in(fear, "half_life"), 0.05, 3600).value_or(fearing.half_life_real_s));
    read_into(fearing.threat_line, read_, in(fear, "threat"), 0.01, 1);
    fearing.of_players = read_.flag(in(fear, "of_players")).value_or(true);

    const YamlNode* mating = section("mating", kMatingKeys);
    kind_.libido_rise_s = game_time_s(in(mating, "libido_rise"), 0.1);
    read_into(kind_.mating.libido_min, read_, in(mating, "libido"), 0.01, 0.99);
    read_into(kind_.mating.appetite_below, read_, in(mating, "appetite"), 0.01, 1);
    read_into(kind_.mating.fear_below, read_, in(mating, "fear"), 0.01, 1);
  }

  void read_spawning() {
    const YamlNode* map = section("spawning", kSpawningKeys);
    Spawning& spawning = kind_.spawning;
    spawning.site = kind_.medium == Medium::kGround ? SiteKind::kBottom : SiteKind::kOpenWater;
    if (const auto site = read_one_of(read_, in(map, "site"), "kind of site", kSiteKindNames)) {
      spawning.site = static_cast<SiteKind>(*site);
    }
    spawning.form = static_cast<BroodForm>(
        read_one_of(read_, in(map, "form"), "form of brood", kBroodFormNames).value_or(0));
    spawning.guards =
        read_one_of(read_, in(map, "mother"), "mother's choice", kMotherChoices) == 1U;
    spawning.fecundity =
        static_cast<float>(read_.number(in(map, "brood"), 0.1, kBroodMax).value_or(6)) /
        kind_.length_m;
    spawning.term_s = game_time_s(in(map, "term"), 0.05);
    if (spawning.form != BroodForm::kEggs && spawning.term_s >= 0.8 * kind_.lifespan_s) {
      read_.error(in(map, "term") != nullptr ? in(map, "term")->at : node_.at,
                  "no mother would live to give birth; shorten the 'term'");
    }
  }

  void read_templates() {
    const YamlNode* map = node_.find("templates");
    read_.is_map_of(map, "'templates'", kBehaviourKeys);
    for (std::size_t i = 0; i < kUsualTemplates.size(); ++i) {
      const YamlNode* name = in(map, life::kBehaviourNames.at(i));
      const YamlNode* with = in(name, "with");
      if (name != nullptr && name->is_map()) {
        read_.is_map_of(name, "a behaviour's template", kBehaviourTemplateKeys);
        name = name->find("do");
      }
      const behaviour::TreeId usual = *loading_.templates.find(kUsualTemplates.at(i));
      kind_.templates.at(i) =
          loading_.templates.bind(loading_.template_named(name).value_or(usual), with);
    }
  }

  void read_goal(const YamlNode& node) {
    if (!read_.is_map_of(&node, "a goal", kDailyGoalKeys)) return;
    const YamlNode* spawn_at = node.find("spawn_at");
    if ((spawn_at == nullptr) == (node.find("be_at") == nullptr)) {
      return read_.error(node.at, "give this goal either 'be_at' or 'spawn_at', with a habitat");
    }
    if (kind_.goals.size() == kGoalsMax) {
      return read_.error(node.at,
                         fmt::format("a species has at most {} goals; use fewer", kGoalsMax));
    }
    const auto habitat = read_own_habitat(spawn_at != nullptr ? spawn_at : node.find("be_at"));
    const auto by = loading_.time_of_day(read_.required(node, "by", "sunset"));
    const auto until = loading_.time_of_day(node.find("until"));
    if (!habitat || !by) return;
    if (spawn_at != nullptr && loading_.world.mesh && !rules_.can_spawn_in(kind_, *habitat)) {
      read_.error(spawn_at->at,
                  fmt::format("{} has no site of the kind '{}'; add one to its 'sites'",
                              quote(spawn_at->text),
                              kSiteKindNames[static_cast<int>(kind_.spawning.site)]));
    }
    const schedule::Sun sun = loading_.world.clock.sun;
    DailyGoal goal{*habitat, spawn_at != nullptr, by->seconds(sun)};
    if (until) goal.holds_s = seconds_until(goal.by_s, until->seconds(sun));
    kind_.goals.push_back(goal);
  }

  Loading& loading_;
  const YamlReader& read_;
  const LifeRules& rules_;
  const YamlNode& node_;
  Species& kind_;
};

// Unless the file says, a hunter's meal is most of one of its largest prey.
void settle_meal(Species& kind, const LifeRules& rules) {
  constexpr float kUsualShare = 0.3F;
  if (kind.feeding.meal_share > 0) return;
  float prey_kg = 0;
  for (std::size_t prey = 0; prey < rules.species.size(); ++prey) {
    if (kind.feeding.prey[prey]) prey_kg = std::max(prey_kg, rules.species[prey].weight_kg);
  }
  kind.feeding.meal_share =
      kind.hunts() ? std::min(kUsualShare, 0.6F * prey_kg / kind.weight_kg) : kUsualShare;
}

}  // namespace

void read_species(Loading& loading, LifeRules& rules) {
  const YamlReader& read = loading.read;
  std::vector<const YamlNode*> entries;
  // Names are read first, because a species may eat one that is written below it.
  for (const YamlNode& node : read.list(loading.root.find("species"))) {
    if (!read.is_map_of(&node, "a species", kSpeciesKeys)) {
      continue;
    }
    if (rules.species.size() == kSpeciesMax) {
      read.error(node.at, fmt::format("a world has at most {} species; use fewer", kSpeciesMax));
      break;
    }
    std::string name = read_own_name(read, node, rules.species, "minnow");
    if (name == "food") {
      read.error(node.find("name")->at, "'food' is what grows in a habitat; use another name");
    }
    rules.species.push_back({node.at, std::move(name)});
    entries.push_back(&node);
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    SpeciesReader(loading, rules, *entries[i], rules.species[i]).read();
  }
  for (Species& kind : rules.species) settle_meal(kind, rules);
  if (rules.cap_total() > kCreaturesMax) {
    read.error(loading.root.find("species")->key_at,
               fmt::format("the caps add up to {}, and the limit is {}; lower each 'cap', which is "
                           "four times the count unless it is given",
                           rules.cap_total(), kCreaturesMax));
  }
}

}  // namespace townsfolk::world
