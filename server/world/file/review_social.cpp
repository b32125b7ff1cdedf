// Checks what trees say of other people, places and scenes, and declares what clients see of that.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "server/world/file/loading.h"
#include "server/world/trees/declarations.h"
#include "server/world/trees/social_words.h"

namespace townsfolk::world {
namespace {

std::vector<std::string_view> words_for_people(const Loading& loading) {
  std::vector<std::string_view> known = {"leader", "partner", "player"};
  for (const Group& entry : loading.world.people) {
    const PeopleEntry& written = loading.people[entry.entry];
    const bool has_party = written.members_each || written.find("in_company") != nullptr;
    if (has_party && entry.role < loading.world.roles.size()) {
      known.emplace_back(loading.world.roles[entry.role]);
    }
    if (!entry.name.empty()) known.emplace_back(entry.name);
  }
  return known;
}

bool is_person(const Loading& loading, const std::string& text) {
  if (std::ranges::count(words_for_people(loading), text) > 0) return true;
  const std::optional<NpcId> named = loading.world.find_npc(text);
  return named && loading.world.name_of(*named) == text;
}

class WordReview {
 public:
  explicit WordReview(const Loading& loading) : loading_(loading) {}

  void review(const TemplateLibrary::GivenName& use) {
    use_ = &use;
    if (use.word == kVisitWord) {
      require_place(use.name);
      for (const std::string& name : use.further) require_template(name);
    } else if (use.word == kSceneWord) {
      require_cast();
    } else if (use.word == kOpenEventWord) {
      require_template(use.name);
    } else {
      require_person(use.name);
    }
  }

 private:
  void refuse(std::string message) const {
    loading_.read.diagnostics().error(use_->file, use_->at, std::move(message));
  }
  void require_place(const std::string& name) const {
    const std::vector<std::string_view> known = loading_.destination_names();
    if (std::ranges::count(known, name) > 0) return;
    refuse(
        fmt::format("there is no place or tag {} to visit; {}", quote(name), suggest(name, known)));
  }
  // Here and below, a text that is left out or computed is empty.
  void require_template(const std::string& name) const {
    if (name.empty() || loading_.templates.find(name)) return;
    const std::span<const std::string> names = loading_.templates.names();
    const std::vector<std::string_view> known(names.begin(), names.end());
    refuse(fmt::format("there is no template {}; {}", quote(name), suggest(name, known)));
  }
  void require_person(const std::string& name) const {
    if (name.empty() || is_person(loading_, name)) return;
    refuse(fmt::format("{} is no NPC's name, and no role in a group; {}", quote(name),
                       suggest(name, words_for_people(loading_))));
  }
  void require_cast() const {
    const std::vector<SceneRule>& scenes = loading_.world.scenes;
    const auto scene = std::ranges::find(scenes, use_->name, &SceneRule::name);
    if (scene == scenes.end()) return refuse(describe_unknown_scene(scenes, use_->name));
    for (const std::string& name : use_->further) require_person(name);
    for (const std::string& name : std::set(use_->further.begin(), use_->further.end())) {
      if (name.empty() || std::ranges::count(use_->further, name) == 1) continue;
      refuse(fmt::format("'with' names {} twice, and that is one person; name two people",
                         quote(name)));
    }
    const std::size_t players = use_->further.size() + 1;
    const bool is_computed = std::ranges::count(use_->further, "") > 0;
    if (players < scene->parts.size() && !is_computed) {
      refuse(fmt::format(
          "nobody plays the part {} of the scene {}; give 'with' a list of {} people",
          quote(scene->parts[players].name), quote(scene->name), scene->parts.size() - 1));
    } else if (players > std::max<std::size_t>(scene->parts.size(), 2)) {
      refuse(fmt::format("the scene {} has {} parts, and {} people are to play it; name fewer",
                         quote(scene->name), scene->parts.size(), players));
    }
  }

  const Loading& loading_;
  const TemplateLibrary::GivenName* use_ = nullptr;
};

std::set<std::string_view> social_words_in(const behaviour::Code& code) {
  std::set<std::string_view> used;
  for (const behaviour::Word word : code.module_words) {
    const behaviour::WordInfo& info = behaviour::vocabulary()[static_cast<std::size_t>(word)];
    if (info.module == kPlacesModule && info.name != kGoIndoorsWord) used.insert(info.name);
  }
  return used;
}

void review_unplayed_scenes(const Loading& loading,
                            std::span<const TemplateLibrary::GivenName> uses) {
  const std::vector<SceneRule>& scenes = loading.world.scenes;
  for (std::size_t index = 0; index < scenes.size(); ++index) {
    const auto serves = [&](const PlaceEntry& entry) {
      return entry.kind.service && entry.kind.service->scene == index;
    };
    const auto plays = [&](const TemplateLibrary::GivenName& use) {
      return use.word == kSceneWord && use.name == scenes[index].name;
    };
    // A text that a tree holds may reach the word `scene` through a variable.
    if (std::ranges::any_of(loading.place_entries, serves) || std::ranges::any_of(uses, plays) ||
        std::ranges::count(loading.templates.code().texts, scenes[index].name) > 0) {
      continue;
    }
    loading.read.warning(scenes[index].written_at,
                         fmt::format("nobody plays the scene {}; name it in a 'service' or a tree",
                                     quote(scenes[index].name)));
  }
}

}  // namespace

std::string describe_unknown_scene(std::span<const SceneRule> scenes, const std::string& name) {
  std::vector<std::string_view> known;
  for (const SceneRule& scene : scenes) known.emplace_back(scene.name);
  return fmt::format("there is no scene {}; {}", quote(name), suggest(name, known));
}

bool names_person(const Loading& loading, const std::string& text) {
  return !loading.destination_ids.contains(text) && !loading.world.find_own(text) &&
         is_person(loading, text);
}

void review_social_words(Loading& loading) {
  using enum proto::PropertyType;
  World& world = loading.world;
  const auto uses = loading.templates.names_given_to(kPlacesModule);
  for (WordReview review(loading); const auto& use : uses) review.review(use);
  review_unplayed_scenes(loading, uses);
  const std::set<std::string_view> words = social_words_in(loading.templates.code());
  world.is_social |= !words.empty() || !world.parties.rules.empty();
  const auto declare = [&](const char* name, proto::PropertyType type) {
    add_property(loading.read, loading.root.at, {name, type, proto::PropertyScope::kBody}, world);
  };
  const auto has_seats = [](const PlaceEntry& entry) { return !entry.kind.seats.empty(); };
  if (std::ranges::any_of(loading.place_entries, has_seats)) {
    world.first_seat_property = static_cast<proto::PropertyId>(world.properties.size());
    declare(kSeatProperties[0], kText);
    declare(kSeatProperties[1], kInteger);
  }
  if (!world.scenes.empty() || words.contains(kLookAtWord) || words.contains(kOpenEventWord)) {
    world.first_attention_property = static_cast<proto::PropertyId>(world.properties.size());
    for (const char* name : kAttentionProperties) declare(name, kInteger);
  }
}

void review_services(const World& world, const YamlReader& read) {
  std::set<behaviour::TreeId> run;
  for (const Schedule& schedule : world.schedules) {
    for (const Row& row : schedule.rows) run.insert(row.activity.tree);
  }
  std::set<PlaceId> with_seats;
  for (PlaceId place = 0; place < world.places.size(); ++place) {
    if (!world.kind_of(place).seats.empty()) with_seats.insert(world.host_of(place));
  }
  std::vector<bool> reviewed(world.kinds.size());
  for (PlaceId place = 0; place < world.places.size(); ++place) {
    const PlaceKind& kind = world.kind_of(place);
    if (!kind.service || reviewed[world.places[place].kind]) continue;
    reviewed[world.places[place].kind] = true;
    const std::string name = quote(world.places[place].name);
    if (!run.contains(kind.service->by) && !world.goals) {
      read.warning(
          kind.written_at,
          fmt::format("{} has no keeper, so nobody is served; send somebody there to do {}", name,
                      quote(world.templates[kind.service->by])));
    }
    if (!kind.service->at_seats && with_seats.contains(place)) {
      read.warning(kind.written_at,
                   fmt::format("{} serves at a counter, so nobody on the seats inside it is "
                               "served; add `at: seats` to its service if they should be",
                               name));
    }
    if (kind.service->at_seats && !with_seats.contains(place)) {
      read.warning(kind.written_at,
                   fmt::format("{} serves at seats, and has none; give it 'seats', "
                               "or put a place with seats 'inside' it",
                               name));
    }
  }
}

}  // namespace townsfolk::world
