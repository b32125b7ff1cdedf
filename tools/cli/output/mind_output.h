#pragma once

#include <string>
#include <vector>

#include "tools/cli/output/json_output.h"

namespace townsfolk::v1 {
class MindView;
}

namespace townsfolk::cli {

Json mind_json(const v1::MindView& mind);
std::vector<std::string> mind_lines(const v1::MindView& mind);

}  // namespace townsfolk::cli
