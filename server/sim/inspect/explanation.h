#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <string>
#include <vector>

#include "cognition/schedule/calendar.h"
#include "proto/ids.h"

namespace townsfolk::sim {

// Why one NPC is where it is, in words and plain numbers.
struct Explanation {
  // A stretch of today, in the NPC's own times: seconds since midnight.
  struct Row {
    std::int32_t from_s = 0;  // 0 for the row that holds from yesterday.
    std::int32_t until_s = 0;
    bool arrive_by = false;
    std::string go;
    std::string activity;
    bool interruptible = true;
    bool current = false;
    std::string when;
    bool skipped = false;
  };
  struct TreeNode {
    int id = 0;
    int depth = 0;
    std::string label;
  };
  struct Decision {
    schedule::Moment at;
    std::string text;  // Such as "declined the show at stage-3: no free slot".
  };

  proto::NpcId npc = 0;
  std::string name;  // May be empty, as may `home`.
  std::string role;
  std::string home;
  // Each name under `own`, and the place that it stands for.
  std::vector<std::pair<std::string, std::string>> own_places;
  std::string status;  // Such as "on the way to plaza, to stroll".
  bool indoors = false;
  glm::vec3 position{};
  schedule::Moment now;

  std::string schedule;
  std::vector<Row> today;
  std::vector<glm::vec3> route;        // The turns still to come, and the goal.
  std::vector<TreeNode> running_path;  // From the root down.
  std::vector<Decision> decisions;     // Oldest first.
};

}  // namespace townsfolk::sim
