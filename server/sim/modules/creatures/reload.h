#pragma once

#include <map>
#include <set>
#include <string>

#include "server/sim/modules/creatures/wildlife.h"

namespace townsfolk::sim::fauna {

// After a reload, takes over the food, the goals, and the creatures and eggs of each species that
// has kept its name. One whose count has risen gains that many more. Any other species starts
// afresh, as all do if `previous` is null.
void start_wildlife(Wildlife& wildlife, const Wildlife* previous);

// Takes back the creatures that an earlier reload dropped, at the age that they had then.
// `species_kept` is as in world::Recovery.
void recover_wildlife(Wildlife& wildlife, const Wildlife& earlier,
                      const std::map<std::string, std::uint32_t>& species_kept);

// Gives each creature that `earlier` has too the values that it had there of these attributes.
void recover_attributes(Wildlife& wildlife, const Wildlife& earlier,
                        const std::set<std::string>& names);

}  // namespace townsfolk::sim::fauna
