#include "server/sim/module/unhandled.h"

#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {

proto::Outcome refuse_unheeded(const v1::Order& order) {
  using Refusal = proto::Outcome::Refusal;
  switch (order.kind_case()) {
    case v1::Order::kSetGoal:
      return {Refusal::kNotNow,
              "nobody in this world lives by goals: give an entry of 'people' one"};
    case v1::Order::kEmitStimulus:
      return {Refusal::kNotNow, "nobody in this world has senses: give a role a mind"};
    case v1::Order::kSetCreatureGoal:
    case v1::Order::kChangeFood:
      return {Refusal::kNotNow, "this world has no creatures: give it species and habitats"};
    default:
      return {Refusal::kUnknownKind, "this server does not know that order"};
  }
}

}  // namespace townsfolk::sim
