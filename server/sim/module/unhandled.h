#pragma once

#include "proto/changes.h"

namespace townsfolk::sim {

// Says why no module of this town takes the order.
proto::Outcome refuse_unheeded(const v1::Order& order);

}  // namespace townsfolk::sim
