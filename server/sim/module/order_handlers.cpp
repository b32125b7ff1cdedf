#include "server/sim/module/order_handlers.h"

#include "base/check.h"
#include "proto/order_rules.h"

namespace townsfolk::sim {

void OrderHandlers::add(std::string name, Handler handler) {
  check(handlers_.emplace(std::move(name), std::move(handler)).second, "an order has one handler");
}

void OrderHandlers::refuse(std::string name, std::string reason) {
  add(std::move(name), [reason = std::move(reason)](const proto::Order& /*order*/) {
    return proto::Outcome{proto::Outcome::Refusal::kNotNow, reason};
  });
}

proto::Outcome OrderHandlers::handle(const proto::Order& order) const {
  const proto::OrderRule* rule = proto::find_order_rule(*order.message);
  using Refusal = proto::Outcome::Refusal;
  if (rule == nullptr)
    return {Refusal::kUnknownKind, proto::describe_unknown_order(*order.message)};
  const auto handler = handlers_.find(rule->name);
  if (handler != handlers_.end()) return handler->second(order);
  return {Refusal::kNotNow, "this world does not use the module that carries out " + rule->name};
}

}  // namespace townsfolk::sim
