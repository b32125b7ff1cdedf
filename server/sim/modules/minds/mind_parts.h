#pragma once

#include "server/sim/module/order_checks.h"
#include "server/sim/modules/minds/conversations.h"
#include "server/sim/modules/minds/stimuli.h"

namespace townsfolk::sim {

// The modules of the mind. Each uses only those above it.
struct MindParts {
  explicit MindParts(const Services& town_core) : services(town_core) {}

  const Services& services;
  PlaceNames place_names{services.town.world};
  MindPool pool{services.town};
  PerceptionIndex perception_index{services, pool};
  Memories memories{pool};
  Moods moods{services, pool};
  Aversions aversions{services, pool, memories};
  Errands errands{services, pool, memories, moods};
  Conversations conversations{services, pool, memories, moods, aversions};
  Stimuli stimuli{services, pool, perception_index, memories, moods, errands, aversions};
};

}  // namespace townsfolk::sim
