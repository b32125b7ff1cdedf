#include "server/sim/inspect/counters.h"

#include <algorithm>

namespace townsfolk::sim {

Counters& Counters::operator+=(const Counters& other) {
  npcs_by_activity.resize(std::max(npcs_by_activity.size(), other.npcs_by_activity.size()));
  std::ranges::transform(other.npcs_by_activity, npcs_by_activity, npcs_by_activity.begin(),
                         std::plus());
  for (const auto field : {&Counters::indoors, &Counters::waiting_for_room, &Counters::open_events,
                           &Counters::slots_held}) {
    this->*field += other.*field;
  }
  for (const auto field : {&Counters::interest_enters, &Counters::interest_leaves,
                           &Counters::greetings, &Counters::tree_ticks, &Counters::tree_faults}) {
    this->*field += other.*field;
  }
  using Crowd = nav::CrowdCounters;
  for (const auto field : {&Crowd::walking, &Crowd::awaiting_route, &Crowd::at_full_detail,
                           &Crowd::doors_taking_turns}) {
    crowd.*field += other.crowd.*field;
  }
  for (const auto field :
       {&Crowd::routes_found, &Crowd::routes_unreachable, &Crowd::routes_round_blocks,
        &Crowd::route_work, &Crowd::stuck_rescues}) {
    crowd.*field += other.crowd.*field;
  }
  const std::ptrdiff_t own_count = std::ssize(measures);
  for (const Metric& measure : other.measures) {
    const auto same =
        std::find_if(measures.begin(), measures.begin() + own_count, [&](const Metric& own) {
          return own.name == measure.name && own.label.value == measure.label.value &&
                 own.second_label.value == measure.second_label.value;
        });
    if (same == measures.begin() + own_count) {
      measures.push_back(measure);
    } else {
      same->value += measure.value;
    }
  }
  return *this;
}

}  // namespace townsfolk::sim
