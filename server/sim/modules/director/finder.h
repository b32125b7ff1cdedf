#pragma once

#include <absl/status/status.h>

#include "server/sim/module/order_checks.h"
#include "server/sim/modules/director/holds.h"

namespace townsfolk::v1 {
class FindNpcs;
class Whereabouts;
}  // namespace townsfolk::v1

namespace townsfolk::sim {

// Says who is where.
class Finder {
 public:
  Finder(const Services& services, const Holds& holds, PlaceNames& names)
      : services_(services), holds_(holds), names_(names) {}

  absl::Status find(const v1::FindNpcs& order, v1::Done& page) const;
  void describe(NpcId npc, v1::Whereabouts& out) const;

 private:
  struct Conditions;

  absl::Status read_conditions(const v1::FindNpcs& order, Conditions& wanted) const;
  absl::Status read_place(const std::string& name, Conditions& wanted) const;
  bool meets(NpcId npc, const Conditions& wanted) const;
  static bool meets(const CreatureInfo& creature, const Conditions& wanted);
  // Adds the ids of the first creatures that meet the conditions. Returns the id at which it
  // stopped looking, or kNoNpc if it looked at all of them.
  proto::NpcId find_creatures(const v1::FindNpcs& order, const Conditions& wanted,
                              std::vector<proto::NpcId>& found) const;
  // False if the page is full, which then says where the next one starts.
  bool add(proto::NpcId id, std::uint32_t limit, std::size_t& bytes, v1::Done& page) const;
  void describe(const CreatureInfo& creature, v1::Whereabouts& out) const;

  const Services& services_;
  const Holds& holds_;
  PlaceNames& names_;
};

}  // namespace townsfolk::sim
