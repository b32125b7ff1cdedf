#pragma once

#include <string_view>
#include <vector>

#include "townsfolk/v1/request.pb.h"

namespace townsfolk::cluster {

// Merges the districts' answers to a request that went to all of them.
v1::Answer merge_answers(const v1::Request& request, std::vector<v1::Answer> answers);

v1::Answer refusal_of(v1::RefusalReason reason, std::string_view detail);

}  // namespace townsfolk::cluster
