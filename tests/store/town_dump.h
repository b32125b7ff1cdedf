#pragma once

#include <string>
#include <string_view>

#include "server/sim/simulation.h"
#include "server/store/saves/save_file.h"

// A town as plain text, one fact a line, so that two towns can be compared and a person can read
// the difference. A line begins with whom it is about (an id, or "town") and then its topic.
namespace townsfolk::store {

// Returns everything that can be asked of the town. No time passes, and its state does not change.
std::string dump_town(sim::Simulation& town);
// The pace, and the answers that are kept for clients' retries.
std::string dump_metadata(const SaveMetadata& metadata);
// The first day that the policy plans for each NPC whose entry has a target.
std::string dump_plans(const world::World& world);

// The lines that depend only on the world and on orders, and not on how people moved.
std::string ordered_facts(std::string_view dump);

}  // namespace townsfolk::store
