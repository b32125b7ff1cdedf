#pragma once

#include <absl/strings/string_view.h>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <utility>

#include "tests/scene/round_trip.h"

// A small town with a little of everything, and a game that meddles in it.
namespace townsfolk::sim::borough {

using Edits = std::initializer_list<std::pair<absl::string_view, absl::string_view>>;

enum class Faculties : std::uint8_t { kNone, kAll };

std::shared_ptr<const world::World> load(Faculties faculties, Edits edits = {},
                                         std::shared_ptr<const world::World> previous = nullptr,
                                         world::Inventories earlier = {});

// Players who come, walk and go, every kind of order, and changes of the clock and of the detail.
Script meddling(std::uint64_t seed);

}  // namespace townsfolk::sim::borough
