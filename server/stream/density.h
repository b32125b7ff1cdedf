#pragma once

#include <functional>

#include "proto/world_info.h"

namespace townsfolk::v1 {
class Density;
}

namespace townsfolk::stream {

// Calls its argument with the position of each NPC that is to be counted.
using ForEachNpc = std::function<void(const std::function<void(glm::vec3)>&)>;

// The grid covers the whole town, and fits in one message.
void write_density(const proto::WorldInfo& world, const ForEachNpc& for_each_npc,
                   v1::Density& density);

}  // namespace townsfolk::stream
