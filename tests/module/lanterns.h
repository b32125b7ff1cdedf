#pragma once

#include "examples/module/lanterns.pb.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace lanterns {

// A game minute is a second. With two districts, the border is at x = 80. Lu lights her lantern as
// soon as she has oil. At 09:00 she puts it out.
inline constexpr const char* kNightWatch = R"(
format: 1
clock: {start: "08:00", day_length: 24min}
map: {size: [160, 40]}
templates:
  keep_watch: [wait_until: lantern_oil() > 0, light_lantern, rest]
  end_watch: [put_out_lantern, rest]
places:
  - {name: gate, at: [74, 20]}
people:
  - role: watch
    name: Lu
    schedule: [{at: "06:00", go: gate, do: keep_watch}, {at: "09:00", go: gate, do: end_watch}]
  - {role: visitor, count: 0, schedule: [{at: "06:00", go: gate, do: idle}]}
)";

inline townsfolk::v1::Order fill(std::uint32_t npc, std::uint32_t oil) {
  FillLantern payload;
  payload.set_npc_id(npc);
  payload.set_oil(oil);
  townsfolk::v1::Order order;
  order.mutable_module()->set_name("fill_lantern");
  order.mutable_module()->set_payload(payload.SerializeAsString());
  return order;
}

// Gives -1 if the answer is no Lantern.
inline int oil_in(const townsfolk::v1::Done& done) {
  Lantern lantern;
  return lantern.ParseFromString(done.module_result()) ? static_cast<int>(lantern.oil()) : -1;
}

}  // namespace lanterns
