#include "cognition/life/controller.h"

namespace townsfolk::life {
namespace {

// Fleeing and feeding have hysteresis, so that a drive near its threshold does not toggle them.
bool has_cause(Behaviour behaviour, const Urges& urges, bool running) {
  switch (behaviour) {
    case Behaviour::kFlee:
      return urges.fear >= (running ? kCalmFear : kFleeFear);
    case Behaviour::kSpawn:
      return urges.brood_due;
    case Behaviour::kMigrate:
      return urges.leaving;
    case Behaviour::kFeed:
      return urges.in_meal || urges.appetite >= kHungryAppetite;
    case Behaviour::kGuard:
      return urges.has_brood_to_guard;
    case Behaviour::kCourt:
      return urges.may_mate;
    case Behaviour::kSchool:
      return urges.schools;
    case Behaviour::kWander:
      break;
  }
  return true;
}

}  // namespace

Behaviour arbitrate(const Urges& urges, Behaviour current, float followed_s) {
  if (urges.under_way) return Behaviour::kMigrate;
  Behaviour best = Behaviour::kFlee;
  while (!has_cause(best, urges, best == current)) {
    best = static_cast<Behaviour>(static_cast<int>(best) - 1);
  }
  const bool committed = followed_s < kCommitmentS && has_cause(current, urges, true);
  return committed && best != Behaviour::kFlee ? current : best;
}

HabitatChoice judge_habitat(float food, float danger, float warning_line, float threat_line) {
  if (danger >= threat_line) return HabitatChoice::kThreatened;
  if (food < warning_line) return HabitatChoice::kShortOfFood;
  const bool plentiful = food >= (1 + warning_line) / 2;
  return plentiful && danger < threat_line / 3 ? HabitatChoice::kPlenty : HabitatChoice::kBalance;
}

}  // namespace townsfolk::life
