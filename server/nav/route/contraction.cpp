// Builds the hierarchy. Gates are contracted one by one, least important first, and shortcuts
// preserve the distances between those that remain.
#include "server/nav/route/hierarchy.h"

namespace townsfolk::nav {
namespace {

// A witness path may be this much longer. Street grids have many nearly equal paths, and each would
// otherwise cost a shortcut.
constexpr float kWitnessSlack = 1.01F;
constexpr int kWitnessGatesMax = 20;
// The weight of a gate's added arcs in its importance, relative to its depth in the hierarchy.
constexpr float kGrowthWeight = 4;
// A gate with more arcs than this costs more to contract than to search through.
constexpr std::size_t kContractedArcsMax = 48;

class Contraction {
 public:
  explicit Contraction(const Gates& gates)
      : gates_(gates), arcs_(gates.count()), depth_(gates.count(), 0) {
    for (std::uint32_t gate = 0; gate < gates.count(); ++gate) {
      gates.for_each_neighbour(gate, [&](std::uint32_t other) {
        connect(gate, {other, gates.distance_m(gate, other), kNoNode});
      });
    }
  }

  std::vector<std::vector<Arc>> run() && {
    Frontier queue;
    for (std::uint32_t gate = 0; gate < gates_.first_link_gate(); ++gate) {
      queue.push(importance(gate), gate);
    }
    // Importance changes as neighbours are contracted, so it is recomputed when a gate is popped.
    while (!queue.empty()) {
      const float expected = queue.lowest_cost();
      const std::uint32_t gate = queue.pop();
      if (arcs_[gate].size() > kContractedArcsMax) continue;
      const float actual = importance(gate);
      if (actual > expected && actual > queue.lowest_cost()) {
        queue.push(actual, gate);
      } else {
        contract_gate(gate);
      }
    }
    return std::move(arcs_);
  }

 private:
  void connect(std::uint32_t from, const Arc& arc) {
    const auto known = std::ranges::find(arcs_[from], arc.to, &Arc::to);
    if (known == arcs_[from].end()) {
      arcs_[from].push_back(arc);
    } else if (arc.length_m < known->length_m) {
      *known = arc;
    }
  }

  float importance(std::uint32_t gate) {
    if (arcs_[gate].size() > kContractedArcsMax) return kUnreached;
    // Witnesses of two arcs are enough for an estimate, and need no search.
    find_shortcuts(gate, 0);
    const auto added = static_cast<float>(shortcuts_.size());
    return kGrowthWeight * added / static_cast<float>(arcs_[gate].size() + 1) +
           static_cast<float>(depth_[gate]);
  }

  // A shortcut is needed unless a witness (a path that avoids the gate) is as short. The witness
  // search covers the `gates_max` gates nearest to one end, and one arc back from the other.
  void find_shortcuts(std::uint32_t gate, int gates_max) {
    shortcuts_.clear();
    const std::span<const Arc> arcs = arcs_[gate];
    for (std::size_t at = 0; at + 1 < arcs.size(); ++at) {
      const Arc& in = arcs[at];
      const auto is_witnessed = [&](const Arc& out) {
        const float needed_m = (in.length_m + out.length_m) * kWitnessSlack;
        return labels_[out.to].distance_m <= needed_m ||
               std::ranges::any_of(arcs_[out.to], [&](const Arc& last) {
                 return labels_[last.to].distance_m + last.length_m <= needed_m;
               });
      };
      outs_.assign(arcs.begin() + at + 1, arcs.end());
      label_neighbours(in.to, gate);
      std::erase_if(outs_, is_witnessed);
      if (!outs_.empty() && gates_max > 0) {
        const float longest_m = std::ranges::max(outs_, {}, &Arc::length_m).length_m;
        label_further(in.to, gate, in.length_m + longest_m, gates_max);
        std::erase_if(outs_, is_witnessed);
      }
      for (const Arc& out : outs_) {
        shortcuts_.emplace_back(in.to, Arc{out.to, in.length_m + out.length_m, gate});
      }
    }
  }

  void label_neighbours(std::uint32_t from, std::uint32_t avoided) {
    labels_.restart(arcs_.size());
    labels_.improve(from, 0, kNoNode);
    for (const Arc& arc : arcs_[from]) {
      if (arc.to != avoided) labels_.improve(arc.to, arc.length_m, from);
    }
  }

  // Continues from the neighbours with Dijkstra's search.
  void label_further(std::uint32_t from, std::uint32_t avoided, float limit_m, int gates_max) {
    frontier_.clear();
    for (const Arc& arc : arcs_[from]) {
      if (arc.to != avoided) frontier_.push(arc.length_m, arc.to);
    }
    for (int visited = 0; visited < gates_max && !frontier_.empty();) {
      const float distance_m = frontier_.lowest_cost();
      const std::uint32_t gate = frontier_.pop();
      if (distance_m > labels_[gate].distance_m) continue;
      ++visited;
      for (const Arc& arc : arcs_[gate]) {
        const float onward_m = distance_m + arc.length_m;
        if (onward_m < limit_m && arc.to != avoided && labels_.improve(arc.to, onward_m, gate)) {
          frontier_.push(onward_m, arc.to);
        }
      }
    }
  }

  void contract_gate(std::uint32_t gate) {
    find_shortcuts(gate, kWitnessGatesMax);
    for (const Arc& arc : arcs_[gate]) {
      std::erase_if(arcs_[arc.to], [&](const Arc& back) { return back.to == gate; });
      depth_[arc.to] = std::max(depth_[arc.to], depth_[gate] + 1);
    }
    for (const auto& [from, arc] : shortcuts_) {
      connect(from, arc);
      connect(arc.to, {from, arc.length_m, arc.via});
    }
  }

  const Gates& gates_;
  std::vector<std::vector<Arc>> arcs_;
  std::vector<std::uint32_t> depth_;
  std::vector<Arc> outs_;
  std::vector<std::pair<std::uint32_t, Arc>> shortcuts_;
  Labels labels_;
  Frontier frontier_;
};

}  // namespace

std::vector<std::vector<Arc>> contract(const Gates& gates) { return Contraction(gates).run(); }

}  // namespace townsfolk::nav
