// Reads the links between habitats, and plans trips over them.
#include <fmt/core.h>

#include <glm/common.hpp>

#include "server/world/keys/life_keys.h"
#include "server/world/life/read_life.h"

namespace townsfolk::world {
namespace {

constexpr std::size_t kViaPointsMax = 32;
constexpr float kMouthMarginM = 1;

class LinkReader {
 public:
  LinkReader(const Loading& loading, LifeRules& rules)
      : loading_(loading), read_(loading.read), rules_(rules) {}

  void add(HabitatId from, const YamlNode& node) {
    const bool detailed = node.is_map() && read_.is_map_of(&node, "a link", kLinkKeys);
    const YamlNode* name = detailed ? read_.required(node, "to", "reef") : &node;
    const std::optional<HabitatId> to = name != nullptr && name->text == "outside"
                                            ? kOutside
                                            : read_habitat_name(read_, name, rules_);
    const std::vector<WrittenPoint> via = read_via(detailed ? node.find("via") : nullptr);
    if (!to || !may_link(from, *to, node.at)) return;

    Habitat& home = rules_.habitats[from];
    HabitatLink link{*to, straight_path(home, *to, via)};
    if (home.medium == Medium::kGround && !follow_ground(link.path)) {
      return read_.error(node.at, fmt::format("there is no way to walk from {} to {}; open one in "
                                              "the level, or remove the link",
                                              quote(home.name), quote(name->text)));
    }
    for (std::size_t i = 1; i < link.path.size(); ++i) {
      link.length_m += nav::distance_between(link.path[i - 1], link.path[i]);
    }
    put(home, link, !via.empty());
    if (*to == kOutside) return;
    link.to = from;
    std::ranges::reverse(link.path);
    put(rules_.habitats[*to], link, !via.empty());
  }

 private:
  // A link may be written at both of its ends. Then the one with `via` points wins.
  static void put(Habitat& habitat, const HabitatLink& link, bool replaces) {
    const auto known = std::ranges::find(habitat.links, link.to, &HabitatLink::to);
    if (known == habitat.links.end()) {
      habitat.links.push_back(link);
    } else if (replaces) {
      *known = link;
    }
  }

  std::vector<WrittenPoint> read_via(const YamlNode* node) const {
    std::vector<WrittenPoint> via;
    for (const YamlNode& item : read_.list(node)) {
      const auto point = loading_.point(&item);
      if (!point || !loading_.world.mesh) continue;
      const nav::Bounds& map = loading_.world.mesh->bounds();
      const glm::vec2 inside = glm::clamp(point->xz, nav::xz(map.low), nav::xz(map.high));
      if (nav::xz_length(inside - point->xz) > 1) {
        read_.error(item.at, "this point lies outside the map; move it in");
      }
      via.push_back({item.at, inside, point->height});
    }
    if (via.size() > kViaPointsMax) {
      read_.error(node->at, fmt::format("a link has at most {} points; use fewer", kViaPointsMax));
      via.clear();
    }
    return via;
  }

  bool may_link(HabitatId from, HabitatId to, Position at) const {
    const Habitat& home = rules_.habitats[from];
    if (to == kOutside) return !home.fertile_tiles.empty();
    const Habitat& other = rules_.habitats[to];
    if (from == to) {
      read_.error(at, "a habitat cannot be linked to itself; name another, or 'outside'");
      return false;
    }
    if (home.medium != other.medium) {
      read_.error(at, fmt::format("{} is {} and {} is {}; link only habitats of one medium",
                                  quote(home.name), kMediumNames[static_cast<int>(home.medium)],
                                  quote(other.name), kMediumNames[static_cast<int>(other.medium)]));
      return false;
    }
    return !home.fertile_tiles.empty() && !other.fertile_tiles.empty();
  }

  glm::vec3 mouth(const Habitat& habitat, glm::vec3 towards) const {
    return habitat.settle(*loading_.world.mesh, habitat.volume.clamp(towards, kMouthMarginM))
        .position;
  }

  std::vector<glm::vec3> straight_path(const Habitat& home, HabitatId to,
                                       const std::vector<WrittenPoint>& via) const {
    const glm::vec3 middle = home.volume.centre();
    std::vector<glm::vec3> path = {middle};
    for (const WrittenPoint& point : via) {
      path.emplace_back(point.xz.x, point.height.value_or(path.back().y), point.xz.y);
    }
    if (to != kOutside) path.push_back(mouth(rules_.habitats[to], path.back()));
    path.front() =
        mouth(home, path.size() > 1 ? path[1] : middle + glm::vec3(home.volume.size().x, 0, 0));
    return path;
  }

  bool follow_ground(std::vector<glm::vec3>& path) {
    const nav::Mesh& mesh = *loading_.world.mesh;
    if (!router_) router_.emplace(mesh, std::span<const nav::Destination>(), 0);
    const auto ground = [&](glm::vec3 point) {
      return *mesh.nearest(point, 4 * nav::kLevelExtentMaxM);
    };
    std::vector<glm::vec3> walked = {path.front()};
    for (std::size_t i = 1; i < path.size(); ++i) {
      const nav::Route route = router_->find(ground(path[i - 1]), ground(path[i]));
      if (!route.found) return false;
      for (const nav::Corner& corner : std::span(route.corners).subspan(1)) {
        if (corner.by_link) return false;
        walked.push_back(corner.point.position);
      }
    }
    path = std::move(walked);
    return true;
  }

  const Loading& loading_;
  const YamlReader& read_;
  LifeRules& rules_;
  std::optional<nav::Router> router_;
};

float span_m(const Habitat& habitat) { return nav::xz_length(nav::xz(habitat.volume.size())); }

// The Bellman-Ford algorithm, which is fast enough because there are few habitats.
void plan_trips_of(Species& kind, const std::vector<Habitat>& habitats) {
  kind.trips.assign(habitats.size(), std::vector<std::optional<Trip>>(habitats.size()));
  for (const HabitatId home : kind.range) kind.trips[home][home] = Trip{};
  for (std::size_t round = 1; round < kind.range.size(); ++round) {
    for (const HabitatId from : kind.range) {
      const std::vector<HabitatLink>& links = habitats[from].links;
      for (std::size_t link = 0; link < links.size(); ++link) {
        if (links[link].to == kOutside) continue;
        for (const HabitatId goal : kind.range) {
          const std::optional<Trip>& onward = kind.trips[links[link].to][goal];
          if (!onward) continue;
          const float length_m = span_m(habitats[from]) + links[link].length_m + onward->length_m;
          std::optional<Trip>& best = kind.trips[from][goal];
          if (!best || length_m < best->length_m) {
            best = Trip{static_cast<std::uint8_t>(link), length_m};
          }
        }
      }
    }
  }
}

}  // namespace

void read_links(Loading& loading, LifeRules& rules) {
  const YamlNode* entries = loading.root.find("habitats");
  if (entries == nullptr || !entries->is_list()) return;
  LinkReader links(loading, rules);
  std::size_t habitat = 0;
  for (const YamlNode& entry : entries->items) {
    if (!entry.is_map() || habitat == rules.habitats.size()) continue;
    for (const YamlNode& link : YamlReader::one_or_more(entry.find("links"))) {
      links.add(static_cast<HabitatId>(habitat), link);
    }
    ++habitat;
  }
}

void plan_trips(LifeRules& rules) {
  for (Species& kind : rules.species) plan_trips_of(kind, rules.habitats);
}

}  // namespace townsfolk::world
