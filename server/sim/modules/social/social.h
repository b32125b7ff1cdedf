#pragma once

#include <memory>

#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Queues, service, scenes, parties, and the tree words by which an NPC deals with another person.
std::unique_ptr<Module> make_social(const Services& services);

}  // namespace townsfolk::sim
