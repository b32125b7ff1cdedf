#pragma once

#include <absl/status/status.h>

#include "server/sim/module/order_checks.h"
#include "server/sim/module/order_handlers.h"

namespace townsfolk::v1 {
class FindNpcs;
class Whereabouts;
}  // namespace townsfolk::v1

namespace townsfolk::sim {

// Answers the order find_npcs.
class Finder {
 public:
  Finder(const Town& town, OrderHandlers& orders);

  void describe(Slot entity, v1::Whereabouts& out) const;

 private:
  struct Conditions;

  absl::Status find(const v1::FindNpcs& order, v1::Done& page) const;
  absl::Status read_conditions(const v1::FindNpcs& order, Conditions& wanted) const;
  absl::Status read_place(const std::string& name, Conditions& wanted) const;
  bool is_at_place(Slot entity, const Conditions& wanted) const;
  bool meets(Slot entity, const Conditions& wanted) const;
  // Adds the ids of the first creatures that meet the conditions. Gives the id at which it stopped
  // looking, or kNoNpc if it looked at all of them.
  proto::NpcId find_creatures(const v1::FindNpcs& order, const Conditions& wanted,
                              std::vector<proto::NpcId>& found) const;
  // Gives false if the page is full, and then writes where the next page starts.
  bool add(proto::NpcId id, std::uint32_t limit, std::size_t& bytes, v1::Done& page) const;

  const Town& town_;
  const Entities& entities_ = town_.entities;
};

}  // namespace townsfolk::sim
