#pragma once

#include <vector>

#include "townsfolk/v1/request.pb.h"

namespace townsfolk::cluster {

// Merges the districts' answers to a request that went to all of them.
v1::Answer merge_answers(const v1::Request& request, std::vector<v1::Answer> answers);

}  // namespace townsfolk::cluster
