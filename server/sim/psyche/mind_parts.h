#pragma once

#include "server/sim/director/checks.h"
#include "server/sim/psyche/conversations.h"
#include "server/sim/psyche/stimuli.h"

namespace townsfolk::sim {

// The modules of the mind. Each uses only those above it.
struct MindParts {
  explicit MindParts(const Core& town_core) : core(town_core) {}

  const Core& core;
  PlaceNames place_names{core.town.world};
  MindPool pool{core.town};
  Lookout lookout{core, pool};
  Memories memories{pool};
  Moods moods{core, pool};
  Aversions aversions{core, pool, memories};
  Pursuits pursuits{core, pool, memories, moods};
  Conversations conversations{core, pool, memories, moods, aversions};
  Stimuli stimuli{core, pool, lookout, memories, moods, pursuits, aversions};
};

}  // namespace townsfolk::sim
