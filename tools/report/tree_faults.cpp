#include "tools/report/tree_faults.h"

#include <fmt/core.h>

namespace townsfolk::report {

std::vector<TreeFault> tree_faults(const sim::Simulation& town) {
  std::vector<TreeFault> faults;
  for (const sim::TraceEvent& traced : town.trace_events()) {
    if (traced.kind != sim::TraceEvent::Kind::kTreeFailed) continue;
    const behaviour::NodeInfo& node = town.world().program.nodes()[traced.subject];
    faults.push_back({traced.npc, traced.role,
                      fmt::format("{}:{}: {}", node.file, node.line, describe(traced.fault))});
  }
  for (const sim::Note& note : town.notes()) {
    if (note.event == "tree_failed") faults.push_back({note.id, note.role, note.text("message")});
  }
  return faults;
}

}  // namespace townsfolk::report
