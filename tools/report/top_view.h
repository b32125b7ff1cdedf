#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "server/world/rules/world.h"

namespace townsfolk::report {

// The parts that all SVG pictures of a level from above share. The legend is to the right of the
// map.
class TopView {
 public:
  explicit TopView(const world::World& world);

  glm::vec2 low_m() const { return low_m_; }
  glm::vec2 size_m() const { return size_m_; }
  float pixels_per_m() const { return pixels_per_m_; }
  glm::vec2 to_pixels(glm::vec2 plan) const;
  // The height of the map, with its margins.
  float height_pixels() const;
  std::string path(std::span<const glm::vec2> points) const;

  std::string draw_background() const;
  std::string draw_polygons(std::string_view name, std::string_view colour,
                            const std::function<bool(std::uint32_t)>& includes) const;
  std::string draw_places(const std::function<bool(const world::Place&)>& includes) const;

  void add_legend_heading(const std::string& text);
  void add_legend_line(const std::string& text, std::string_view colour = "");
  // Puts the legend beside `maps` maps, which lie one below the other.
  std::string document(const std::string& body, int maps = 1) const;

 private:
  const world::World& world_;
  glm::vec2 low_m_;
  glm::vec2 size_m_;
  float pixels_per_m_;
  glm::vec2 legend_at_;
  std::string legend_;
};

inline constexpr std::string_view kGroundColour = "#f7f5f0";
inline constexpr std::string_view kNoGroundColour = "#9aa0a6";

}  // namespace townsfolk::report
