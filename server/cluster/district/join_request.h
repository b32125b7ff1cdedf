#pragma once

#include <glm/vec2.hpp>

#include "server/cluster/membership/join.h"
#include "server/host/standalone/town_options.h"

namespace townsfolk::cluster {

// The request of a server that has loaded `world` with `options`, which must outlive the request.
// `districts` is their number along each axis.
JoinRequest make_join_request(WorldPointer world, const host::TownOptions& options,
                              glm::ivec2 districts);

}  // namespace townsfolk::cluster
