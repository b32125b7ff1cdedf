#include "tools/report/picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>

#include "server/world/rules/life_rules.h"
#include "tools/report/svg.h"

namespace townsfolk::report {
namespace {

constexpr float kMapPixels = 1000;
constexpr float kMarginPixels = 20;
constexpr float kLegendPixels = 220;
constexpr float kDensityCellsMax = 120;
constexpr proto::Tick kDensitySamples = 500;
constexpr std::uint32_t kTracksMax = 120;
constexpr int kTracksPerSpecies = 8;
constexpr std::size_t kTrackPointsMax = 400;
constexpr std::size_t kLabelledPlacesMax = 60;
constexpr std::size_t kDrawnPlacesMax = 6000;

struct DensityStep {
  float least_per_m2;
  std::string_view colour;
};
constexpr std::array<DensityStep, 6> kDensitySteps = {{{0.01F, "#fff3c4"},
                                                       {0.03F, "#ffe08a"},
                                                       {0.1F, "#ffbf59"},
                                                       {0.3F, "#fb8c3c"},
                                                       {1, "#e6452a"},
                                                       {3, "#a30f26"}}};

}  // namespace

Picture::Picture(const world::World& world, proto::Tick ticks)
    : world_(world),
      low_m_(nav::xz(world.mesh->bounds().low)),
      size_m_(glm::max(nav::xz(world.mesh->bounds().high) - low_m_, 1.0F)),
      pixels_per_m_(kMapPixels / std::max(size_m_.x, size_m_.y)),
      cell_m_(std::max(1.0F, std::max(size_m_.x, size_m_.y) / kDensityCellsMax)),
      cells_(glm::ceil(size_m_ / cell_m_)),
      ticks_per_sample_(std::max<proto::Tick>(1, ticks / kDensitySamples)),
      head_counts_(static_cast<std::size_t>(cells_.x) * cells_.y) {
  // Each group gets the same number of tracks, so that a small group is shown too.
  for (const world::Group& group : world.groups) {
    const auto share = std::max<std::uint32_t>(1, kTracksMax / world.groups.size());
    for (std::uint32_t i = 0; i < std::min(share, group.count) && tracks_.size() < kTracksMax;
         ++i) {
      tracks_[group.first + i].role = group.role;
    }
  }
}

void Picture::extend_track(proto::NpcId npc, const proto::Anchor& anchor, bool new_stroke) {
  const auto found = tracks_.find(npc);
  if (found == tracks_.end() || ++found->second.points > kTrackPointsMax) return;
  if (new_stroke) found->second.strokes.emplace_back();
  found->second.strokes.back().push_back(nav::xz(proto::position_after(anchor, 0)));
}

void Picture::sample_density(const proto::Truth& truth) {
  ++samples_;
  for (const proto::TrueNpc& npc : truth) {
    const glm::ivec2 cell = glm::clamp(glm::ivec2((nav::xz(npc.position) - low_m_) / cell_m_),
                                       glm::ivec2(0), cells_ - 1);
    ++head_counts_[cell.y * cells_.x + cell.x];
  }
}

void Picture::add(const sim::Simulation& town, const proto::Changes& changes) {
  for (const proto::Appearance& each : changes.appeared) {
    if (each.length_mm > 0 && changes.tick == 1 &&
        creatures_tracked_[each.role]++ < kTracksPerSpecies) {
      tracks_[each.npc].role = each.role;
    }
    extend_track(each.npc, each.anchor, true);
  }
  for (const proto::AnchorChange& each : changes.anchors) {
    extend_track(each.npc, each.anchor, each.teleported);
  }
  if (changes.tick % ticks_per_sample_ == 0) sample_density(town.truth());
}

glm::vec2 Picture::to_pixels(glm::vec2 plan) const {
  return (plan - low_m_) * pixels_per_m_ + kMarginPixels;
}

std::string Picture::path(const Stroke& stroke) const {
  std::string data;
  for (const glm::vec2 point : stroke) {
    const glm::vec2 at = to_pixels(point);
    data += fmt::format("{}{:.1f} {:.1f}", data.empty() ? 'M' : 'L', at.x, at.y);
  }
  return data;
}

std::string Picture::draw_ground() const {
  // XML readers limit the length of an attribute.
  constexpr std::uint32_t kPolygonsPerPath = 2000;
  std::string ground = "<g id='ground' fill='#f7f5f0' stroke='#f7f5f0' stroke-width='.4'><path d='";
  for (std::uint32_t polygon = 0; polygon < world_.mesh->polygon_count(); ++polygon) {
    if ((polygon + 1) % kPolygonsPerPath == 0) ground += "'/>\n<path d='";
    Stroke outline;
    for (const nav::Edge& edge : world_.mesh->edges(polygon)) outline.push_back(edge.start);
    ground += path(outline) + "Z";
  }
  return ground + "'/></g>\n";
}

std::string Picture::draw_density() const {
  std::array<std::string, kDensitySteps.size()> paths;
  const float side = cell_m_ * pixels_per_m_;
  for (int cell = 0; cell < std::ssize(head_counts_); ++cell) {
    const float per_m2 = head_counts_[cell] / (std::max(samples_, 1U) * cell_m_ * cell_m_);
    const auto steps =
        std::ranges::upper_bound(kDensitySteps, per_m2, {}, &DensityStep::least_per_m2) -
        kDensitySteps.begin();
    if (steps == 0) continue;
    const int row = cell / cells_.x;
    const glm::vec2 at = to_pixels(low_m_ + glm::vec2(cell % cells_.x, row) * cell_m_);
    paths.at(steps - 1) +=
        fmt::format("M{:.1f} {:.1f}h{:.2f}v{:.2f}h-{:.2f}Z", at.x, at.y, side, side, side);
  }
  std::string density = "<g id='density' opacity='.85'>\n";
  for (std::size_t step = 0; step < paths.size(); ++step) {
    if (paths.at(step).empty()) continue;
    density +=
        fmt::format("<path fill='{}' d='{}'/>\n", kDensitySteps.at(step).colour, paths.at(step));
  }
  return density + "</g>\n";
}

std::string Picture::draw_tracks() const {
  std::string tracks = "<g id='tracks' fill='none' stroke-width='.8' stroke-opacity='.45'>\n";
  for (const auto& [npc, track] : tracks_) {
    std::string data;
    for (const Stroke& stroke : track.strokes) data += path(stroke);
    if (data.empty()) continue;
    tracks += fmt::format("<path stroke='{}' d='{}'/>\n", svg_colour(track.role), data);
  }
  return tracks + "</g>\n";
}

std::string Picture::draw_habitats() const {
  if (!world_.life) return "";
  std::string habitats = "<g id='habitats'>\n";
  for (const world::Habitat& habitat : world_.life->habitats) {
    const glm::vec2 low = to_pixels(nav::xz(habitat.volume.low));
    const glm::vec2 size = nav::xz(habitat.volume.size()) * pixels_per_m_;
    habitats += fmt::format(
        "<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' rx='{:.1f}' fill='none' "
        "stroke='#26709e' stroke-dasharray='6 3'/>\n",
        low.x, low.y, size.x, size.y, habitat.volume.round ? size.x / 2 : 0);
    habitats += svg_text({low.x + size.x / 2, low.y - 6}, habitat.name, "text-anchor='middle'");
  }
  return habitats + "</g>\n";
}

std::string Picture::draw_places() const {
  std::string places = "<g id='places'>\n";
  const bool labelled = world_.places.size() <= kLabelledPlacesMax;
  for (const world::Place& place : world_.places) {
    const world::PlaceKind& kind = world_.kinds[place.kind];
    if (world_.places.size() > kDrawnPlacesMax && !kind.event) continue;
    const glm::vec2 at = to_pixels(nav::xz(place.ground.position));
    // Many wide circles would hide the town.
    const float radius =
        std::max(labelled ? kind.radius_m : 0, kind.slot_ring_radius_m) * pixels_per_m_;
    places += fmt::format(
        "<circle cx='{:.1f}' cy='{:.1f}' r='{:.1f}' fill='none' stroke='#222' "
        "stroke-opacity='{}'/>\n",
        at.x, at.y, std::max(radius, world_.places.size() <= 1000 ? 2.5F : 0.7F),
        labelled || kind.event ? 0.8 : 0.25);
    if (!labelled) continue;
    places += svg_text({at.x, at.y - radius - 6}, place.name, "text-anchor='middle'");
  }
  return places + "</g>\n";
}

std::string Picture::draw_legend() const {
  constexpr std::size_t kRolesListedMax = 16;
  glm::vec2 at(size_m_.x * pixels_per_m_ + 2 * kMarginPixels, 2 * kMarginPixels);
  std::string legend = svg_text(at, world_.name, "font-size='18' font-weight='bold'");
  const auto add_line = [&](const std::string& text, std::string_view colour = "", float gap = 20) {
    at.y += gap;
    legend += svg_text({at.x + (colour.empty() ? 0.0F : 22.0F), at.y}, text);
    if (colour.empty()) return;
    legend += fmt::format("<rect x='{:.0f}' y='{:.0f}' width='16' height='10' fill='{}'/>\n", at.x,
                          at.y - 10, colour);
  };
  add_line(fmt::format("{} NPCs, {:.0f} by {:.0f} m", world_.npc_count(), size_m_.x, size_m_.y));
  add_line("x runs right, z down");
  add_line(world_.life ? "Mean bodies per m²" : "Mean people per m²", "", 40);
  for (const auto& [least, colour] : kDensitySteps)
    add_line(fmt::format("{} or more", least), colour);
  add_line(fmt::format("Tracks of {} NPCs", tracks_.size()), "", 40);
  for (std::size_t role = 0; role < std::min(world_.roles.size(), kRolesListedMax); ++role) {
    add_line(world_.roles[role], svg_colour(role));
  }
  return legend;
}

std::string Picture::svg() const {
  constexpr float kLegendHeightPixels = 640;
  const glm::vec2 map = size_m_ * pixels_per_m_;
  return fmt::format(
             "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {0:.0f} {1:.0f}' "
             "width='{0:.0f}' "
             "height='{1:.0f}' font-family='sans-serif' font-size='13'>\n"
             "<rect width='100%' height='100%' fill='#fff'/>\n"
             "<rect x='{2}' y='{2}' width='{3:.1f}' height='{4:.1f}' fill='#9aa0a6'/>\n",
             map.x + 2 * kMarginPixels + kLegendPixels,
             std::max(map.y + 2 * kMarginPixels, kLegendHeightPixels), kMarginPixels, map.x,
             map.y) +
         draw_ground() + draw_density() + draw_tracks() + draw_habitats() + draw_places() +
         draw_legend() + "</svg>\n";
}

}  // namespace townsfolk::report
