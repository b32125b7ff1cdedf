#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace townsfolk::report {

// A chart of lines and points. Its axes fit the data, and its texts may hold any characters.
struct Plot {
  struct Point {
    double x = 0;
    double y = 0;
  };
  enum class Style : std::uint8_t { kLine, kDashed, kPoints };
  struct Series {
    std::string name;
    // A point is left out if it is not finite, or not above 0 on a logarithmic axis.
    std::vector<Point> points;
    Style style = Style::kLine;
    bool on_second_axis = false;
  };

  std::string title;
  std::string x_label;
  std::string y_label;
  std::string second_y_label;
  bool log_x = false;
  std::vector<Series> series;

  std::string svg() const;
};

}  // namespace townsfolk::report
