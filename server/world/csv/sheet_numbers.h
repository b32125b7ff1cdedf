#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "server/world/csv/sheet.h"

namespace townsfolk::world {

struct NumberColumn {
  // The cells of the first two kinds may hold lists too, as ranges and choices.
  enum class Kind : std::uint8_t { kReal, kWhole, kLists };

  std::size_t index = 0;
  Kind kind = Kind::kReal;
};

// Rewrites the numbers in these columns with a decimal point and no marks between the thousands.
// `1,500` takes its meaning from the other numbers of its column, or else of the sheet. If they do
// not tell, it is an error, and so is a list in which a mark may be part of a number. A cell that
// is no number stays as it is.
void normalise_numbers(Sheet& sheet, std::span<const NumberColumn> columns, Diagnostics& found);

}  // namespace townsfolk::world
