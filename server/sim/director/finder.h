#pragma once

#include <absl/status/status.h>

#include "server/sim/director/checks.h"
#include "server/sim/director/holds.h"

namespace townsfolk::v1 {
class FindNpcs;
class Whereabouts;
}  // namespace townsfolk::v1

namespace townsfolk::sim {

// Says who is where.
class Finder {
 public:
  Finder(const Core& core, const Holds& holds, PlaceNames& names)
      : core_(core), holds_(holds), names_(names) {}

  absl::Status find(const v1::FindNpcs& order, v1::Done& page) const;
  void describe(NpcId npc, v1::Whereabouts& out) const;

 private:
  struct Conditions;

  absl::Status read_conditions(const v1::FindNpcs& order, Conditions& wanted) const;
  bool meets(NpcId npc, const Conditions& wanted) const;

  const Core& core_;
  const Holds& holds_;
  PlaceNames& names_;
};

}  // namespace townsfolk::sim
