// People who go about together. The world file calls them groups. Here they are parties, because a
// Group is a run of ids.
#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <span>
#include <string>
#include <vector>

#include "proto/ids.h"
#include "server/world/yaml/diagnostics.h"

namespace townsfolk::world {

inline constexpr std::size_t kPartyMembersMax = 64;
// A party waits for the members who are this near its leader. The others catch up.
inline constexpr float kGatherRangeM = 40;

// One entry of `groups`, or the `in_company` of one entry of `people`.
struct PartyRule {
  enum class Formation : std::uint8_t { kAbreast, kColumn, kOffsets };

  Position written_at;
  std::string name;
  Formation formation = Formation::kAbreast;
  std::uint32_t column_width = 1;
  // (forward, right) from the leader, for each member.
  std::vector<glm::vec2> offsets;
  float pace = 1;
};

class Parties {
 public:
  using Id = std::uint32_t;
  static constexpr Id kNone = UINT32_MAX;

  // `members` has at least two, and the leader first.
  void add(std::uint32_t rule, std::span<const proto::NpcId> members) {
    for (const proto::NpcId npc : members) {
      if (npc >= of_npc_.size()) of_npc_.resize(npc + 1);
      of_npc_[npc] = {count(), member_count()};
      members_.push_back(npc);
    }
    ends_.push_back(members_.size());
    rule_of_.push_back(rule);
  }

  std::uint32_t count() const { return rule_of_.size(); }
  Id of(proto::NpcId npc) const { return npc < of_npc_.size() ? of_npc_[npc].party : kNone; }
  std::span<const proto::NpcId> members(Id party) const {
    if (party == kNone) return {};
    return {members_.data() + ends_[party], members_.data() + ends_[party + 1]};
  }
  // The members of all parties are numbered in a row, for tables that only they need.
  std::uint32_t first_number(Id party) const { return ends_[party]; }
  std::uint32_t number_of(proto::NpcId member) const { return of_npc_[member].number; }
  std::uint32_t member_count() const { return members_.size(); }
  const PartyRule& rule_of(Id party) const { return rules[rule_of_[party]]; }
  // Gives an id that the NPC shares with its party, for the random numbers that they share.
  proto::NpcId shared_id(proto::NpcId npc) const {
    return of(npc) == kNone ? npc : members(of(npc)).front();
  }

  std::vector<PartyRule> rules;

 private:
  struct Membership {
    Id party = kNone;
    std::uint32_t number = 0;
  };

  std::vector<Membership> of_npc_;
  std::vector<proto::NpcId> members_;
  std::vector<std::uint32_t> ends_{0};
  std::vector<std::uint32_t> rule_of_;
};

}  // namespace townsfolk::world
