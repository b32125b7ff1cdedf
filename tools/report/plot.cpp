#include "tools/report/plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "tools/report/svg.h"

namespace townsfolk::report {
namespace {

constexpr float kPlotLeft = 80;
constexpr float kPlotRight = 780;
constexpr float kPlotTop = 50;
constexpr float kPlotBottom = 410;
constexpr float kPlotWidth = 860;
constexpr float kPlotLegendTop = kPlotBottom + 66;
constexpr float kPlotLegendLine = 20;
constexpr std::size_t kPlotLegendColumns = 2;

// Maps values to pixels, over a span that ends on round numbers.
class PlotAxis {
 public:
  PlotAxis(float from_pixel, float to_pixel, bool logarithmic)
      : from_pixel_(from_pixel), to_pixel_(to_pixel), logarithmic_(logarithmic) {}

  bool can_show(double value) const { return std::isfinite(scaled(value)); }
  bool is_used() const { return low_ <= high_; }
  void include(double value) {
    low_ = std::min(low_, scaled(value));
    high_ = std::max(high_, scaled(value));
  }

  void round_ends() {
    constexpr double kStepsWanted = 6;
    if (!is_used()) low_ = high_ = 0;
    if (!logarithmic_ && low_ > 0 && low_ < high_ / 2) low_ = 0;
    const double least_span = low_ == high_ ? 1 : 0;
    const double span = std::max({high_ - low_, least_span, std::abs(low_) * 1e-4});
    const double decade = std::pow(10, std::floor(std::log10(span / kStepsWanted)));
    for (const double factor : {10, 5, 2, 1}) {
      if (factor * decade * (kStepsWanted + 2) >= span) step_ = factor * decade;
    }
    if (logarithmic_) step_ = std::ceil(step_);
    low_ = std::floor(low_ / step_) * step_;
    steps_ = std::max(1, static_cast<int>(std::ceil((high_ - low_) / step_ - 1e-9)));
  }

  float pixel(double value) const {
    const auto share = static_cast<float>((scaled(value) - low_) / (steps_ * step_));
    return std::lerp(from_pixel_, to_pixel_, share);
  }

  std::vector<double> ticks() const {
    std::vector<double> values;
    for (int tick = 0; tick <= steps_; ++tick) {
      const double at = (std::round(low_ / step_) + tick) * step_;
      values.push_back(logarithmic_ ? std::pow(10, at) : at);
    }
    return values;
  }

 private:
  double scaled(double value) const { return logarithmic_ ? std::log10(value) : value; }

  float from_pixel_;
  float to_pixel_;
  bool logarithmic_;
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
  double step_ = 1;
  int steps_ = 1;
};

std::string tick_text(double value) { return fmt::format("{:.8g}", value); }

std::string grid_line(glm::vec2 from, glm::vec2 to) {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='#e3e5e8'/>\n", from.x, from.y,
                     to.x, to.y);
}

std::string upright_label(float x, const std::string& text) {
  return svg_text({-(kPlotTop + kPlotBottom) / 2, x}, text,
                  "transform='rotate(-90)' text-anchor='middle'");
}

std::string draw_marks(const std::vector<glm::vec2>& pixels, Plot::Style style,
                       std::string_view colour) {
  std::string marks;
  if (style == Plot::Style::kPoints || pixels.size() == 1) {
    for (const glm::vec2 at : pixels) {
      marks +=
          fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3.5' fill='{}'/>\n", at.x, at.y, colour);
    }
    return marks;
  }
  for (const glm::vec2 at : pixels) marks += fmt::format("{:.1f},{:.1f} ", at.x, at.y);
  return fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='2'{}/>\n", marks,
                     colour, style == Plot::Style::kDashed ? " stroke-dasharray='6 4'" : "");
}

std::string draw_key(const Plot::Series& series, std::size_t index) {
  const std::size_t line = index / kPlotLegendColumns;
  const glm::vec2 at(
      kPlotLeft + (kPlotRight - kPlotLeft) / kPlotLegendColumns * (index % kPlotLegendColumns),
      kPlotLegendTop + kPlotLegendLine * line);
  return draw_marks({at, at + glm::vec2(24, 0)}, series.style, svg_colour(index)) +
         svg_text(at + glm::vec2(34, 4),
                  series.name + (series.on_second_axis ? " (right axis)" : ""));
}

}  // namespace

std::string Plot::svg() const {
  PlotAxis across(kPlotLeft, kPlotRight, log_x);
  PlotAxis first(kPlotBottom, kPlotTop, false);
  PlotAxis second = first;
  const auto shown = [&](const Point& at) { return across.can_show(at.x) && first.can_show(at.y); };
  for (const Series& each : series) {
    for (const Point& at : each.points) {
      if (!shown(at)) continue;
      across.include(at.x);
      (each.on_second_axis ? second : first).include(at.y);
    }
  }
  const bool has_second = second.is_used();
  for (PlotAxis* axis : {&across, &first, &second}) axis->round_ends();

  const std::size_t legend_lines = (series.size() + kPlotLegendColumns - 1) / kPlotLegendColumns;
  std::string out = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {0} {1}' width='{0}' height='{1}' "
      "font-family='sans-serif' font-size='13'>\n<rect width='100%' height='100%' fill='#fff'/>\n",
      kPlotWidth, kPlotLegendTop + kPlotLegendLine * legend_lines);
  out += svg_text({kPlotLeft, 30}, title, "font-size='17' font-weight='bold'");
  for (const double tick : across.ticks()) {
    const float x = across.pixel(tick);
    out += grid_line({x, kPlotTop}, {x, kPlotBottom});
    out += svg_text({x, kPlotBottom + 18}, tick_text(tick), "text-anchor='middle'");
  }
  for (const double tick : first.ticks()) {
    const float y = first.pixel(tick);
    out += grid_line({kPlotLeft, y}, {kPlotRight, y});
    out += svg_text({kPlotLeft - 8, y + 4}, tick_text(tick), "text-anchor='end'");
  }
  out +=
      svg_text({(kPlotLeft + kPlotRight) / 2, kPlotBottom + 40}, x_label, "text-anchor='middle'");
  out += upright_label(20, y_label);
  if (has_second) {
    for (const double tick : second.ticks()) {
      out += svg_text({kPlotRight + 8, second.pixel(tick) + 4}, tick_text(tick));
    }
    out += upright_label(kPlotWidth - 12, second_y_label);
  }
  for (std::size_t index = 0; index < series.size(); ++index) {
    const Series& each = series[index];
    const PlotAxis& up = each.on_second_axis ? second : first;
    std::vector<glm::vec2> pixels;
    for (const Point& at : each.points) {
      if (shown(at)) pixels.emplace_back(across.pixel(at.x), up.pixel(at.y));
    }
    out += draw_marks(pixels, each.style, svg_colour(index)) + draw_key(each, index);
  }
  return out + "</svg>\n";
}

}  // namespace townsfolk::report
