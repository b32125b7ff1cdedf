#pragma once

#include <string>
#include <vector>

#include "tools/cli/output/json_output.h"

namespace townsfolk::v1 {
class GoalView;
}

namespace townsfolk::cli {

Json goal_json(const v1::GoalView& goal);
// The first line is the heading.
std::vector<std::string> goal_lines(const v1::GoalView& goal);

}  // namespace townsfolk::cli
