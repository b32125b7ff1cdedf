// Building the hierarchy: gates are taken out one by one, least important first, and shortcuts
// keep the distances between those that remain.
#include "server/nav/route/hierarchy.h"

namespace townsfolk::nav {
namespace {

// Street grids are full of ways that tie but for rounding, and each would cost a shortcut.
constexpr float kWitnessSlack = 1.002F;
constexpr int kWitnessGatesMax = 80;
// Past this, a gate costs more to contract than to search through.
constexpr std::size_t kContractedArcsMax = 96;

class Contraction {
 public:
  explicit Contraction(const Gates& gates)
      : gates_(gates),
        arcs_(gates.count()),
        depth_(gates.count(), 0),
        needed_m_(gates.count(), -1) {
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
    // Importance changes as neighbours go, so it is taken afresh when a gate's turn comes.
    while (!queue.empty()) {
      const float expected = queue.lowest_cost();
      const std::uint32_t gate = queue.pop();
      if (arcs_[gate].size() > kContractedArcsMax) continue;
      const float actual = importance(gate);
      if (actual > expected && actual > queue.lowest_cost()) {
        queue.push(actual, gate);
      } else {
        take_out(gate);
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

  // Also leaves in shortcuts_ what taking the gate out would need.
  float importance(std::uint32_t gate) {
    shortcuts_.clear();
    const std::span<const Arc> arcs = arcs_[gate];
    if (arcs.size() > kContractedArcsMax) return kUnreached;
    for (std::size_t at = 0; at + 1 < arcs.size(); ++at) {
      find_shortcuts(gate, arcs[at], arcs.subspan(at + 1));
    }
    const auto added = static_cast<float>(shortcuts_.size());
    return 4 * added / static_cast<float>(arcs.size() + 1) + static_cast<float>(depth_[gate]);
  }

  // A shortcut is needed unless a witness, a way round the gate, is as short.
  void find_shortcuts(std::uint32_t gate, const Arc& in, std::span<const Arc> outs) {
    float limit_m = 0;
    for (const Arc& out : outs) {
      needed_m_[out.to] = (in.length_m + out.length_m) * kWitnessSlack;
      limit_m = std::max(limit_m, needed_m_[out.to]);
    }
    search_witnesses(in.to, gate, limit_m, outs.size());
    for (const Arc& out : outs) {
      if (needed_m_[out.to] >= 0) {
        shortcuts_.emplace_back(in.to, Arc{out.to, in.length_m + out.length_m, gate});
      }
      needed_m_[out.to] = -1;
    }
  }

  void search_witnesses(std::uint32_t from, std::uint32_t avoided, float limit_m,
                        std::size_t wanted) {
    labels_.restart(arcs_.size());
    frontier_.clear();
    labels_.improve(avoided, 0, kNoNode);
    labels_.improve(from, 0, kNoNode);
    frontier_.push(0, from);
    for (int visited = 0; visited < kWitnessGatesMax && !frontier_.empty();) {
      const float distance_m = frontier_.lowest_cost();
      const std::uint32_t gate = frontier_.pop();
      if (distance_m > labels_[gate].distance_m) continue;
      ++visited;
      for (const Arc& arc : arcs_[gate]) {
        const float onward_m = distance_m + arc.length_m;
        if (onward_m > limit_m || !labels_.improve(arc.to, onward_m, gate)) continue;
        frontier_.push(onward_m, arc.to);
        if (onward_m > needed_m_[arc.to]) continue;
        needed_m_[arc.to] = -1;
        if (--wanted == 0) return;
      }
    }
  }

  void take_out(std::uint32_t gate) {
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
  // For each gate that still lacks a witness, how short one must be. Negative for all others.
  std::vector<float> needed_m_;
  std::vector<std::pair<std::uint32_t, Arc>> shortcuts_;
  Labels labels_;
  Frontier frontier_;
};

}  // namespace

std::vector<std::vector<Arc>> contract(const Gates& gates) { return Contraction(gates).run(); }

}  // namespace townsfolk::nav
