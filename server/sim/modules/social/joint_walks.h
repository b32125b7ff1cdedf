#pragma once

#include <absl/container/inlined_vector.h>

#include <vector>

#include "server/sim/behaviour/walk_handler.h"
#include "server/sim/module/module.h"
#include "server/sim/modules/social/tasks.h"

namespace townsfolk::sim {

// Makes the walks of a party's members into one. Each member asks for its own walk. Those who ask
// for the same purpose gather, and then go in formation at one pace. One who asks later catches up.
class JointWalks {
 public:
  explicit JointWalks(const Services& services);

  // The NPC must have a party.
  void ask(Slot npc, const nav::Trip& trip, WalkPurpose purpose);
  // The others go on without it.
  void drop_out(Slot npc);
  // As WalkHandler::takes_arrival().
  bool takes_arrival(Slot npc, bool reached);
  std::optional<WalkPurpose> purpose_of(Slot npc) const;
  void prefetch(Slot npc) const {
    if (parties_.of(npc.index()) != world::Parties::kNone) aoi::prefetch(&members_[number_of(npc)]);
  }
  // Whether `other` is at the same row with the same template, so that their trees walk together.
  bool is_companion(Slot npc, Slot other) const;
  // Gives false if there was nothing to do.
  bool settle();

  // Whether a companion has business of its own, and is to be waited for however long that takes.
  std::function<bool(Slot)> is_busy;

 private:
  using PartyId = world::Parties::Id;
  using Walkers = absl::InlinedVector<Slot, 8>;
  // Saves hold these numbers.
  enum class Stage : std::uint8_t {
    kNone,
    // For its companions to ask too.
    kWaiting,
    // It goes to the leader, or is the leader and waits for those who come.
    kGathering,
    kInFormation,
    // It goes to its goal by itself.
    kAlone,
  };
  struct Member {
    nav::WalkGoal goal;
    // When it stops waiting for the others.
    proto::Tick until = 0;
    WalkPurpose purpose;
    Stage stage = Stage::kNone;
    WalkState walk = WalkState::kNotSent;
    bool is_of_tree = false;
  };

  std::uint32_t number_of(Slot npc) const { return parties_.number_of(npc.index()); }
  // Null for an NPC with no party.
  Member* find(Slot npc);
  Member& at(Slot npc) { return members_[number_of(npc)]; }
  void set_stage(Slot npc, Stage stage);
  void mark(Slot npc);
  Walkers list(Slot npc, Stage stage);
  void review(PartyId party);
  bool waits_for_companions(Slot npc);
  void stay_near(Slot npc, Slot companion);
  void gather(const Walkers& walkers);
  void catch_up(Slot npc, Slot leader);
  bool is_near(Slot npc, Slot leader) const;
  void go_to(Slot npc, const nav::GroundPoint& point, float pace);
  void go_alone(Slot npc);
  void set_out(const Walkers& walkers);
  void join(Slot npc, Slot leader, float speed_m_s);
  float joint_speed_m_s(const Walkers& walkers);
  void form(const Walkers& walkers);
  void add_section();
  void load(Slot npc, const saved::JointWalk& in, const SnapshotReader& reader);
  void on_entered(std::span<const Slot> npcs, Entry entry);
  void describe(Slot npc, std::string& status);

  Town& town_;
  const world::Parties& parties_;
  const Agenda& agenda_;
  const Reservations& reservations_;
  const Activities& activities_;
  // By Parties::first_number().
  std::vector<Member> members_;
  Alarms alarms_;
  std::vector<Slot> due_;
  std::vector<PartyId> marked_;
  // The trips with turns that were asked for since the last settle(), in order of party then.
  std::vector<std::pair<PartyId, nav::Trip>> strolls_;
  std::vector<nav::FormationPlace> places_;
};

}  // namespace townsfolk::sim
