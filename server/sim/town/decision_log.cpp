#include "server/sim/town/decision_log.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/sim/town/serialize.h"

namespace townsfolk::sim {
namespace {

// {0} is the place and {1} the activity.
std::string_view wording(Decision::Kind kind) {
  switch (kind) {
    case Decision::Kind::kPlaced:
      return "was put at {0} to {1}: the town started, or its clock was set";
    case Decision::Kind::kSetOut:
      return "set out for {0} to {1}: its schedule says so";
    case Decision::Kind::kArrived:
      return "began to {1}: it is at {0}";
    case Decision::Kind::kWaited:
      return "chose to wait by {0}: there is no room to {1}";
    case Decision::Kind::kGotRoom:
      return "stopped waiting: room came free at {0}";
    case Decision::Kind::kGaveUp:
      return "gave up going to {0} to {1}: its next row began";
    case Decision::Kind::kFoundNoWay:
      return "stayed where it was: no way leads to {0}";
    case Decision::Kind::kAccepted:
      return "accepted the show at {0}: it was willing, and a slot was free";
    case Decision::Kind::kUnwilling:
      return "declined the show at {0}: not in the mood";
    case Decision::Kind::kNoFreeSlot:
      return "declined the show at {0}: no free slot";
    case Decision::Kind::kBusy:
      return "ignored the show at {0}: its row cannot be interrupted";
    case Decision::Kind::kShowEnded:
      return "went back to its day: the show at {0} ended";
    case Decision::Kind::kTreeFailed:
      return "stopped at {0}: the template {1} failed, and the log gives the cause";
    case Decision::Kind::kNone:
      break;
  }
  return "";
}

}  // namespace

std::string Decision::text(const world::World& world) const {
  return fmt::format(fmt::runtime(wording(kind)), world.places[place].name,
                     world.templates[activity]);
}

void DecisionLog::add(world::NpcId npc, const Decision& decision) {
  auto& recent = recent_[npc];
  const Decision& last = recent.back();
  if (last.kind != decision.kind || last.place != decision.place ||
      last.activity != decision.activity) {
    std::shift_left(recent.begin(), recent.end(), 1);
  }
  recent.back() = decision;
}

std::vector<Decision> DecisionLog::of(world::NpcId npc) const {
  std::vector<Decision> made(recent_[npc].begin(), recent_[npc].end());
  std::erase_if(made, [](const Decision& each) { return each.kind == Decision::Kind::kNone; });
  return made;
}

void DecisionLog::serialize(const world::World& world, world::NpcId npc, StateStream& stream) {
  for (Decision& made : recent_[npc]) {
    stream.field_within(made.kind, Decision::Kind::kNone, Decision::Kind::kTreeFailed,
                        "a decision");
    if (made.kind == Decision::Kind::kNone) continue;
    stream.fields(made.second);
    serialize_place(world, made.place, stream);
    serialize_tree(world, made.activity, stream);
  }
}

}  // namespace townsfolk::sim
