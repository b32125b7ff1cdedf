#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/world/yaml/diagnostics.h"

namespace townsfolk::world {

inline constexpr std::size_t kSheetBytesMax = 32 << 20;
inline constexpr std::size_t kSheetRowsMax = 200'000;
inline constexpr std::size_t kSheetColumnsMax = 256;

// A CSV file as a spreadsheet saves it. A position in it has the row as its line.
struct Sheet {
  struct Row {
    // From 1, as a spreadsheet counts.
    int number = 1;
    // Without the spaces round each, and without empty ones at the end.
    std::vector<std::string> cells;
  };

  Position position(const Row& row, std::size_t column) const {
    return {row.number, static_cast<int>(column) + 1, source};
  }

  int source = 0;
  char separator = ',';
  Row header;
  // Those below the header that are not empty, and do not repeat it.
  std::vector<Row> rows;
};

// What a cell would be in the header. Most tables have a main heading.
enum class Heading : std::uint8_t { kUnknown, kKnown, kMain };
using HeadingTest = std::function<Heading(std::string_view cell)>;

// Gives nothing, after it has reported an error, if the file is not such a table. The separator and
// the header's row are those with the most known headings, and then with a main one. Rows above the
// header are a title.
std::optional<Sheet> read_sheet(const std::filesystem::path& file, const HeadingTest& heading_of,
                                Diagnostics& found);

}  // namespace townsfolk::world
