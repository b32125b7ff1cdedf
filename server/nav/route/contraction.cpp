// Builds the hierarchy. Nodes are contracted one by one, least important first, and shortcuts
// preserve the distances between those that remain.
#include <numeric>

#include "server/nav/route/hierarchy.h"

namespace townsfolk::nav {
namespace {

// A witness path may be this much longer. Street grids have many nearly equal paths, and each would
// otherwise cost a shortcut.
constexpr float kWitnessSlack = 1.01F;
constexpr int kWitnessNodesMax = 20;
// The weight of a node's added arcs in its importance, relative to its depth in the hierarchy.
constexpr float kGrowthWeight = 4;
// A node with more arcs than this costs more to contract than to search through.
constexpr std::size_t kContractedArcsMax = 48;

class Contraction {
 public:
  explicit Contraction(const PortalGraph& graph)
      : graph_(graph),
        arcs_(graph.count()),
        depth_(graph.count(), 0),
        turn_(graph.count(), kNoNode) {
    for (std::uint32_t node = 0; node < graph.count(); ++node) {
      graph.for_each_neighbour(node, [&](std::uint32_t other) {
        connect(node, {other, graph.distance_m(node, other), kNoNode});
      });
    }
  }

  Contracted run() && {
    Frontier queue;
    for (std::uint32_t node = 0; node < graph_.first_link_node(); ++node) {
      queue.push(importance(node), node);
    }
    // Importance changes as neighbours are contracted, so it is recomputed when a node is popped.
    while (!queue.empty()) {
      const float expected = queue.lowest_cost();
      const std::uint32_t node = queue.pop();
      if (arcs_[node].size() > kContractedArcsMax) continue;
      const float actual = importance(node);
      if (actual > expected && actual > queue.lowest_cost()) {
        queue.push(actual, node);
      } else {
        contract_node(node);
      }
    }
    std::vector<std::uint32_t> order(graph_.count());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](std::uint32_t node) {
      return std::pair(turn_[node], arcs_[node].size());
    });
    return {std::move(arcs_), std::move(order)};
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

  float importance(std::uint32_t node) {
    if (arcs_[node].size() > kContractedArcsMax) return kUnreached;
    // Witnesses of two arcs are enough for an estimate, and need no search.
    find_shortcuts(node, 0);
    const auto added = static_cast<float>(shortcuts_.size());
    return kGrowthWeight * added / static_cast<float>(arcs_[node].size() + 1) +
           static_cast<float>(depth_[node]);
  }

  // A shortcut is needed unless a witness (a path that avoids the node) is as short. The witness
  // search covers the `nodes_max` nodes nearest to one end, and one arc back from the other.
  void find_shortcuts(std::uint32_t node, int nodes_max) {
    shortcuts_.clear();
    const std::span<const Arc> arcs = arcs_[node];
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
      label_neighbours(in.to, node);
      std::erase_if(outs_, is_witnessed);
      if (!outs_.empty() && nodes_max > 0) {
        const float longest_m = std::ranges::max(outs_, {}, &Arc::length_m).length_m;
        label_further(in.to, node, in.length_m + longest_m, nodes_max);
        std::erase_if(outs_, is_witnessed);
      }
      for (const Arc& out : outs_) {
        shortcuts_.emplace_back(in.to, Arc{out.to, in.length_m + out.length_m, node});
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
  void label_further(std::uint32_t from, std::uint32_t avoided, float limit_m, int nodes_max) {
    frontier_.clear();
    for (const Arc& arc : arcs_[from]) {
      if (arc.to != avoided) frontier_.push(arc.length_m, arc.to);
    }
    for (int visited = 0; visited < nodes_max && !frontier_.empty();) {
      const float distance_m = frontier_.lowest_cost();
      const std::uint32_t node = frontier_.pop();
      if (distance_m > labels_[node].distance_m) continue;
      ++visited;
      for (const Arc& arc : arcs_[node]) {
        const float onward_m = distance_m + arc.length_m;
        if (onward_m < limit_m && arc.to != avoided && labels_.improve(arc.to, onward_m, node)) {
          frontier_.push(onward_m, arc.to);
        }
      }
    }
  }

  void contract_node(std::uint32_t node) {
    turn_[node] = turns_++;
    find_shortcuts(node, kWitnessNodesMax);
    for (const Arc& arc : arcs_[node]) {
      std::erase_if(arcs_[arc.to], [&](const Arc& back) { return back.to == node; });
      depth_[arc.to] = std::max(depth_[arc.to], depth_[node] + 1);
    }
    for (const auto& [from, arc] : shortcuts_) {
      connect(from, arc);
      connect(arc.to, {from, arc.length_m, arc.via});
    }
  }

  const PortalGraph& graph_;
  std::vector<std::vector<Arc>> arcs_;
  std::vector<std::uint32_t> depth_;
  // When each node was contracted.
  std::vector<std::uint32_t> turn_;
  std::uint32_t turns_ = 0;
  std::vector<Arc> outs_;
  std::vector<std::pair<std::uint32_t, Arc>> shortcuts_;
  Labels labels_;
  Frontier frontier_;
};

}  // namespace

Contracted contract(const PortalGraph& graph) { return Contraction(graph).run(); }

}  // namespace townsfolk::nav
