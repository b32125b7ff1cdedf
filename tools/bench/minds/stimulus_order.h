#pragma once

#include <memory>
#include <string>

#include "proto/commands.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::bench {

inline proto::Order stimulus_order(const std::string& name, glm::vec3 at) {
  auto order = std::make_shared<v1::Order>();
  v1::EmitStimulus& stimulus = *order->mutable_emit_stimulus();
  stimulus.set_name(name);
  stimulus.mutable_position()->set_x(at.x);
  stimulus.mutable_position()->set_y(at.y);
  stimulus.mutable_position()->set_z(at.z);
  return {.message = std::move(order)};
}

}  // namespace townsfolk::bench
