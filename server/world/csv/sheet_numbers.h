#pragma once

#include <cstddef>
#include <span>

#include "server/world/csv/sheet.h"

namespace townsfolk::world {

// Rewrites the numbers in these columns with a decimal point and no marks between the thousands.
// `1,500` takes its meaning from the other numbers of its column, or else of the sheet. If they do
// not tell, it is an error. A cell that is no number stays as it is.
void normalise_numbers(Sheet& sheet, std::span<const std::size_t> columns, Diagnostics& found);

}  // namespace townsfolk::world
