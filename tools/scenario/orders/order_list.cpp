#include "tools/scenario/orders/order_list.h"

#include "tools/scenario/format/keys.h"
#include "tools/scenario/format/values.h"
#include "tools/scenario/orders/message_json.h"

namespace townsfolk::scenario {

std::vector<TimedOrder> read_orders(const world::YamlNode* list, const world::YamlReader& read,
                                    const world::World& world) {
  std::vector<TimedOrder> orders;
  for (const world::YamlNode& entry : read.list(list)) {
    if (!read.is_map_of(&entry, "an entry of the orders", kOrderKeys)) continue;
    const auto day = read_day(entry.find("day"), read);
    const auto time = read_time(entry.find("at"), read);
    if (day) read.required(entry, "at", "\"21:00\"");
    const world::YamlNode* order = read.required(entry, "order", "{remove_npc: {npc_id: 3}}");
    if (order == nullptr) continue;
    if (std::optional<v1::Request> request = read_order(*order, read, &world)) {
      orders.push_back({read.file(), entry.at, day, time, *std::move(request)});
    }
  }
  return orders;
}

std::vector<TimedOrder> read_orders_file(const std::filesystem::path& file,
                                         const world::World& world, world::Diagnostics& found) {
  const std::optional<world::YamlNode> root = read_yaml_file(file, found);
  if (!root) return {};
  const world::YamlReader read(file.string(), found);
  if (root->is_null()) read.warning(root->at, "this file has no orders");
  return read_orders(&*root, read, world);
}

}  // namespace townsfolk::scenario
