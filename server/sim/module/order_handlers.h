#pragma once

#include <functional>
#include <map>
#include <string>

#include "proto/changes.h"

namespace townsfolk::sim {

// Who carries out each kind of order.
class OrderHandlers {
 public:
  // A refused order must change nothing.
  using Handler = std::function<proto::Outcome(const proto::Order&)>;

  // `name` is that of the order's row in proto/order_rules.h. Each order has one handler.
  void add(std::string name, Handler handler);
  // For an order that this world cannot use. `reason` names the cause and the remedy.
  void refuse(std::string name, std::string reason);

  proto::Outcome handle(const proto::Order& order) const;

 private:
  std::map<std::string, Handler, std::less<>> handlers_;
};

}  // namespace townsfolk::sim
