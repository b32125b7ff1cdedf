#pragma once

#include "server/sim/module/module.h"
#include "server/sim/modules/creatures/wildlife.h"

namespace townsfolk::sim::fauna {

void explain_creature(const Wildlife& wildlife, Slot slot, v1::Explanation& explanation);
void record_wildlife(const Wildlife& wildlife, const RecordVisitor& visit);
void count_wildlife(const Wildlife& wildlife, v1::Census& census);
void measure_wildlife(const Wildlife& wildlife, std::vector<Metric>& measures);

}  // namespace townsfolk::sim::fauna
