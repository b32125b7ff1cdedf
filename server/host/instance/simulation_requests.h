#pragma once

#include <absl/status/statusor.h>

#include <optional>

#include "server/host/instance/paced_simulation.h"

namespace townsfolk::host {

// Gives nothing unless the id is that of a living NPC or creature.
std::optional<v1::Explanation> explain_entity(proto::NpcId id, const sim::Simulation& town);

// The time to which a request sets the calendar, or why it is refused.
absl::StatusOr<proto::GameTime> time_asked_for(const v1::SetClockRequest& request,
                                               std::int64_t today, schedule::Sun sun);

// Answers a request that needs the simulation: an explanation, a census, or a change of the pace or
// the calendar. Call it on the tick thread, between two rounds.
v1::Answer answer_request(const v1::Request& request, PacedSimulation& town);

}  // namespace townsfolk::host
