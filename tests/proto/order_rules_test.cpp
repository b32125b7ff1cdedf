#include "proto/order_rules.h"

#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <regex>
#include <sstream>

#include "townsfolk/v1/order.pb.h"

namespace townsfolk::proto {
namespace {

// An order whose field with this number is an empty message.
v1::Order order_of_kind(int number) {
  const int tag = number << 3 | 2;
  std::string bytes = {static_cast<char>(tag | 0x80), static_cast<char>(tag >> 7), '\0'};
  v1::Order order;
  EXPECT_TRUE(order.ParseFromString(bytes));
  return order;
}

OrderTarget target_of(const v1::Order& order) { return find_order_rule(order)->target_of(order); }

TEST(OrderRules, EveryKindInTheProtoFileHasARowWithItsName) {
  std::stringstream file;
  file << std::ifstream("proto/townsfolk/v1/order.proto").rdbuf();
  std::string kinds = file.str().substr(file.str().find("oneof kind"));
  kinds.resize(kinds.find('}'));
  const std::regex field(R"((\w+) = (\d+);)");
  int count = 0;
  for (std::sregex_iterator at(kinds.begin(), kinds.end(), field), end; at != end; ++at) {
    const v1::Order order = order_of_kind(std::stoi((*at)[2]));
    if (order.has_module()) continue;
    const OrderRule* rule = find_order_rule(order);
    ASSERT_NE(rule, nullptr) << "add a row for " << (*at)[1] << " to proto/order_rules.cpp";
    EXPECT_EQ(rule->name, (*at)[1]);
    ++count;
  }
  EXPECT_GE(count, 18);
  EXPECT_EQ(find_order_rule(v1::Order()), nullptr);
}

TEST(OrderRules, ANamedSpawnGoesToTheFirstDistrictAndAPointIsAlwaysFinite) {
  v1::Order order;
  order.mutable_spawn_npc()->mutable_position()->set_x(7);
  EXPECT_EQ(target_of(order).point, glm::vec3(7, 0, 0));
  order.mutable_spawn_npc()->mutable_position()->set_z(NAN);
  EXPECT_EQ(target_of(order).point, glm::vec3());
  order.mutable_spawn_npc()->set_name("Ada");
  EXPECT_EQ(target_of(order).point, std::nullopt);
}

TEST(OrderRules, AModuleRegistersItsOrderOnce) {
  v1::Order order;
  order.mutable_module()->set_name("ring_bell");
  EXPECT_EQ(find_order_rule(order), nullptr);
  EXPECT_TRUE(register_order({.name = "ring_bell", .role = Role::kPlayer}));
  EXPECT_FALSE(register_order({.name = "ring_bell"}));
  EXPECT_FALSE(register_order({}));
  ASSERT_NE(find_order_rule(order), nullptr);
  EXPECT_EQ(find_order_rule(order)->role, Role::kPlayer);

  order.mutable_module()->set_name("ring_gong");
  EXPECT_EQ(find_order_rule(order), nullptr);
  EXPECT_NE(describe_unknown_order(order).find("use one of ring_bell"), std::string::npos);
}

}  // namespace
}  // namespace townsfolk::proto
