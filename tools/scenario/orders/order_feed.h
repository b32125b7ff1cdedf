#pragma once

#include <map>
#include <span>
#include <vector>

#include "server/sim/simulation.h"
#include "tools/scenario/orders/order_list.h"

namespace townsfolk::scenario {

// Gives a town its orders, each in the first tick at or after its time.
class OrderFeed {
 public:
  struct Given {
    const TimedOrder* order = nullptr;
    schedule::Moment at;
    v1::Answer answer;

    // Set if the order was refused.
    std::optional<world::Diagnostic> refusal() const;
  };

  // The town is at its start. The orders must outlive this object.
  OrderFeed(std::span<const TimedOrder> orders, const sim::Simulation& town);

  // Call take_due() before each tick, for that tick's commands, and take_answers() after it.
  std::vector<proto::Command> take_due(const sim::Simulation& town);
  // Gives the orders of that tick.
  std::span<const Given> take_answers(const proto::Changes& changes);

  std::span<const Given> given() const { return given_; }
  // Says, for each order that is still waiting, that the run did not reach its time.
  std::vector<world::Diagnostic> not_given() const;

 private:
  std::multimap<schedule::Moment, const TimedOrder*> waiting_;
  std::vector<Given> given_;
  std::size_t answered_ = 0;
};

}  // namespace townsfolk::scenario
