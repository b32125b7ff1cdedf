#pragma once

namespace townsfolk::sim {

struct Town;

// Makes the date and the town's values show to clients, in the trace and in the metrics.
void report_date_and_values(Town& town);

// Tells clients the radius of each NPC that has another than the usual.
void show_body_radii(Town& town);

}  // namespace townsfolk::sim
