#pragma once

#include <string>
#include <vector>

#include "tools/cli/output/json_output.h"

namespace townsfolk::v1 {
class Census;
class CreatureView;
}  // namespace townsfolk::v1

namespace townsfolk::cli {

Json census_json(const v1::Census& census);
Json creature_json(const v1::CreatureView& creature);
std::vector<std::string> creature_lines(const v1::CreatureView& creature);

}  // namespace townsfolk::cli
