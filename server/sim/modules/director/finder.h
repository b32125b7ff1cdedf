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
  Finder(Town& town, OrderHandlers& orders);

  void describe(Slot entity, v1::Whereabouts& out) const;

 private:
  struct Conditions;
  struct Search;

  absl::Status find(const v1::FindNpcs& order, v1::Done& page);
  absl::Status read_conditions(const v1::FindNpcs& order, Conditions& wanted) const;
  absl::Status read_place(const std::string& name, Conditions& wanted) const;
  bool is_at_place(Slot entity, const Conditions& wanted) const;
  bool meets(Slot entity, const Conditions& wanted) const;
  // Gives false if the search ends before this entity, as its page is full or its budget is spent.
  bool look_at(proto::NpcId id, Slot entity, Search& search) const;
  void search_file_npcs(Search& search) const;
  // `entities` maps ids to slots, in order.
  template <typename Map>
  void search_among(const Map& entities, Search& search) const;
  // Gives false, and looks at nobody, if the circle is too large to list all who are in it.
  bool search_circle(Search& search) const;
  void search_town(const v1::FindNpcs& order, Search& search) const;

  const Town& town_;
  const Entities& entities_ = town_.entities;
  // The work that the searches of this tick have done.
  std::int64_t work_ = 0;
};

}  // namespace townsfolk::sim
