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

constexpr float kDensityCellsMax = 120;
constexpr proto::Tick kDensitySamples = 500;
constexpr std::uint32_t kTracksMax = 120;
constexpr int kTracksPerSpecies = 8;
constexpr std::size_t kTrackPointsMax = 400;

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
      view_(world),
      cell_m_(std::max(1.0F, std::max(view_.size_m().x, view_.size_m().y) / kDensityCellsMax)),
      cells_(glm::ceil(view_.size_m() / cell_m_)),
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
    const glm::ivec2 cell = glm::clamp(
        glm::ivec2((nav::xz(npc.position) - view_.low_m()) / cell_m_), glm::ivec2(0), cells_ - 1);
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

std::string Picture::draw_density() const {
  std::array<std::string, kDensitySteps.size()> paths;
  const float side = cell_m_ * view_.pixels_per_m();
  for (int cell = 0; cell < std::ssize(head_counts_); ++cell) {
    const float per_m2 = head_counts_[cell] / (std::max(samples_, 1U) * cell_m_ * cell_m_);
    const auto steps =
        std::ranges::upper_bound(kDensitySteps, per_m2, {}, &DensityStep::least_per_m2) -
        kDensitySteps.begin();
    if (steps == 0) continue;
    const int row = cell / cells_.x;
    const glm::vec2 at = view_.to_pixels(view_.low_m() + glm::vec2(cell % cells_.x, row) * cell_m_);
    paths.at(steps - 1) +=
        fmt::format("M{:.1f} {:.1f}h{:.2f}v{:.2f}h-{:.2f}Z", at.x, at.y, side, side, side);
  }
  std::string density = "<g class='density' opacity='.85'>\n";
  for (std::size_t step = 0; step < paths.size(); ++step) {
    if (paths.at(step).empty()) continue;
    density +=
        fmt::format("<path fill='{}' d='{}'/>\n", kDensitySteps.at(step).colour, paths.at(step));
  }
  return density + "</g>\n";
}

std::string Picture::draw_tracks() const {
  std::string tracks = "<g class='tracks' fill='none' stroke-width='.8' stroke-opacity='.45'>\n";
  for (const auto& [npc, track] : tracks_) {
    std::string data;
    for (const Stroke& stroke : track.strokes) data += view_.path(stroke);
    if (data.empty()) continue;
    tracks += fmt::format("<path stroke='{}' d='{}'/>\n", svg_colour(track.role), data);
  }
  return tracks + "</g>\n";
}

std::string Picture::draw_habitats() const {
  if (!world_.life) return "";
  std::string habitats = "<g class='habitats'>\n";
  for (const world::Habitat& habitat : world_.life->habitats) {
    const glm::vec2 low = view_.to_pixels(nav::xz(habitat.volume.low));
    const glm::vec2 size = nav::xz(habitat.volume.size()) * view_.pixels_per_m();
    habitats += fmt::format(
        "<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' rx='{:.1f}' fill='none' "
        "stroke='#26709e' stroke-dasharray='6 3'/>\n",
        low.x, low.y, size.x, size.y, habitat.volume.round ? size.x / 2 : 0);
    habitats += svg_text({low.x + size.x / 2, low.y - 6}, habitat.name, "text-anchor='middle'");
  }
  return habitats + "</g>\n";
}

void Picture::add_legend(TopView& view) const {
  constexpr std::size_t kRolesListedMax = 16;
  view.add_legend_line(fmt::format("{} NPCs, {:.0f} by {:.0f} m", world_.npc_count(),
                                   view_.size_m().x, view_.size_m().y));
  view.add_legend_heading(world_.life ? "Mean bodies per m²" : "Mean people per m²");
  for (const auto& [least, colour] : kDensitySteps) {
    view.add_legend_line(fmt::format("{} or more", least), colour);
  }
  view.add_legend_heading(fmt::format("Tracks of {} NPCs", tracks_.size()));
  for (std::size_t role = 0; role < std::min(world_.roles.size(), kRolesListedMax); ++role) {
    view.add_legend_line(world_.roles[role], svg_colour(role));
  }
}

std::string Picture::svg() const {
  TopView view = view_;
  add_legend(view);
  const auto all = [](const auto&) { return true; };
  return view.document(view.draw_background() + view.draw_polygons("ground", kGroundColour, all) +
                       draw_density() + draw_tracks() + draw_habitats() + view.draw_places(all));
}

}  // namespace townsfolk::report
