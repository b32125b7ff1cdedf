#include "tools/report/top_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <glm/common.hpp>
#include <utility>

#include "tools/report/svg.h"

namespace townsfolk::report {
namespace {

constexpr float kMapPixels = 1000;
constexpr float kMarginPixels = 20;
constexpr float kLegendPixels = 220;
constexpr float kLegendLinePixels = 20;
constexpr std::size_t kLabelledPlacesMax = 60;
constexpr std::size_t kDrawnPlacesMax = 6000;

}  // namespace

TopView::TopView(const world::World& world)
    : world_(world),
      low_m_(nav::xz(world.mesh->bounds().low)),
      size_m_(glm::max(nav::xz(world.mesh->bounds().high) - low_m_, 1.0F)),
      pixels_per_m_(kMapPixels / std::max(size_m_.x, size_m_.y)),
      legend_at_(size_m_.x * pixels_per_m_ + 2 * kMarginPixels, 2 * kMarginPixels),
      legend_(svg_text(legend_at_, world.name, "font-size='18' font-weight='bold'")) {
  add_legend_line("x runs right, z down");
}

glm::vec2 TopView::to_pixels(glm::vec2 plan) const {
  return (plan - low_m_) * pixels_per_m_ + kMarginPixels;
}

float TopView::height_pixels() const { return size_m_.y * pixels_per_m_ + 2 * kMarginPixels; }

std::string TopView::path(std::span<const glm::vec2> points) const {
  std::string data;
  for (const glm::vec2 point : points) {
    const glm::vec2 at = to_pixels(point);
    data += fmt::format("{}{:.1f} {:.1f}", data.empty() ? 'M' : 'L', at.x, at.y);
  }
  return data;
}

std::string TopView::draw_background() const {
  return fmt::format("<rect x='{0}' y='{0}' width='{1:.1f}' height='{2:.1f}' fill='{3}'/>\n",
                     kMarginPixels, size_m_.x * pixels_per_m_, size_m_.y * pixels_per_m_,
                     kNoGroundColour);
}

std::string TopView::draw_polygons(std::string_view name, std::string_view colour,
                                   const std::function<bool(std::uint32_t)>& includes) const {
  // XML readers limit the length of an attribute.
  constexpr std::uint32_t kPolygonsPerPath = 2000;
  std::string data;
  std::uint32_t drawn = 0;
  for (std::uint32_t polygon = 0; polygon < world_.mesh->polygon_count(); ++polygon) {
    if (!includes(polygon)) continue;
    if (++drawn % kPolygonsPerPath == 0) data += "'/>\n<path d='";
    std::vector<glm::vec2> outline;
    for (const nav::Edge& edge : world_.mesh->edges(polygon)) outline.push_back(edge.start);
    data += path(outline) + "Z";
  }
  if (drawn == 0) return "";
  return fmt::format(
      "<g class='{0}' fill='{1}' stroke='{1}' stroke-width='.4'><path d='{2}'/></g>\n", name,
      colour, data);
}

std::string TopView::draw_places(const std::function<bool(const world::Place&)>& includes) const {
  std::vector<std::size_t> of_kind(world_.kinds.size());
  for (const world::Place& place : world_.places) ++of_kind[place.kind];
  const bool labels_all = world_.places.size() <= kLabelledPlacesMax;
  const bool labels_single =
      std::cmp_less_equal(std::ranges::count(of_kind, 1), kLabelledPlacesMax);
  std::string places = "<g class='places'>\n";
  for (const world::Place& place : world_.places) {
    const world::PlaceKind& kind = world_.kinds[place.kind];
    const bool labelled = labels_all || (labels_single && of_kind[place.kind] == 1);
    if (!includes(place) || (world_.places.size() > kDrawnPlacesMax && !kind.event && !labelled))
      continue;
    const glm::vec2 at = to_pixels(nav::xz(place.ground.position));
    // Many wide circles would hide the town.
    const float radius =
        std::max(labelled ? kind.radius_m : 0, kind.slot_ring_radius_m) * pixels_per_m_;
    places += fmt::format(
        "<circle cx='{:.1f}' cy='{:.1f}' r='{:.1f}' fill='none' stroke='#222' "
        "stroke-opacity='{}'/>\n",
        at.x, at.y, std::max(radius, world_.places.size() <= 1000 ? 2.5F : 0.7F),
        labelled || kind.event ? 0.8 : 0.25);
    if (labelled) places += svg_text({at.x, at.y - radius - 6}, place.name, "text-anchor='middle'");
  }
  return places + "</g>\n";
}

void TopView::add_legend_heading(const std::string& text) {
  legend_at_.y += kLegendLinePixels;
  add_legend_line(text);
}

void TopView::add_legend_line(const std::string& text, std::string_view colour) {
  legend_at_.y += kLegendLinePixels;
  legend_ += svg_text({legend_at_.x + (colour.empty() ? 0.0F : 22.0F), legend_at_.y}, text);
  if (colour.empty()) return;
  legend_ +=
      fmt::format("<rect x='{:.0f}' y='{:.0f}' width='16' height='10' fill='{}' stroke='#999'/>\n",
                  legend_at_.x, legend_at_.y - 10, colour);
}

std::string TopView::document(const std::string& body, int maps) const {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {0:.0f} {1:.0f}' width='{0:.0f}' "
      "height='{1:.0f}' font-family='sans-serif' font-size='13'>\n"
      "<rect width='100%' height='100%' fill='#fff'/>\n{2}{3}</svg>\n",
      legend_at_.x + kLegendPixels,
      std::max(static_cast<float>(maps) * height_pixels(), legend_at_.y + kMarginPixels), body,
      legend_);
}

}  // namespace townsfolk::report
