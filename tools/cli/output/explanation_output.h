#pragma once

#include <string>
#include <vector>

#include "tools/cli/output/json_output.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::cli {

Json explanation_json(const v1::Explanation& npc);

// The lines have no control characters.
std::vector<std::string> explanation_lines(const v1::Explanation& npc);

}  // namespace townsfolk::cli
