#include "server/nav/route/hierarchy.h"

namespace townsfolk::nav {
namespace {

// The heuristic's weight. Streets seldom lead straight to the goal, and allowing for that avoids
// much of the search.
constexpr float kExpectedDetour = 1.1F;

}  // namespace

// The upward A* search from one end, with the straight distance to the other end as its heuristic.
class Hierarchy::UpwardSearch {
 public:
  UpwardSearch(const Hierarchy& hierarchy, Scratch& scratch, bool forwards,
               const GroundPoint& start, glm::vec3 target)
      : hierarchy_(hierarchy),
        graph_(hierarchy.graph_),
        labels_(scratch.labels[forwards ? 0 : 1]),
        frontier_(scratch.frontiers[forwards ? 0 : 1]),
        forwards_(forwards),
        target_(target),
        weight_(kExpectedDetour * (graph_.mesh().has_costs() ? graph_.mesh().least_cost() : 1)) {
    labels_.restart(graph_.count());
    frontier_.clear();
    for (const std::uint32_t node : graph_.of(start.polygon)) {
      reach(node, graph_.distance_m(start, node), kNoNode, kUnreached);
    }
  }

  float lowest_estimate_m() const { return frontier_.lowest_cost(); }

  // Expands the most promising node and returns it. Paths no better than `best_m` are dropped.
  std::uint32_t advance(float best_m, std::uint32_t& work) {
    const float estimate_m = frontier_.lowest_cost();
    const std::uint32_t node = frontier_.pop();
    const float distance_m = labels_[node].distance_m;
    ++work;
    if (estimate_m > estimate(node, distance_m)) return node;
    const std::span<const Arc> arcs = hierarchy_.arcs_up(node);
    work += arcs.size() / 4;
    // Stall on demand: a node that is nearer through a higher node is on no shortest upward path.
    for (const Arc& arc : arcs) {
      if (labels_[arc.to].distance_m + arc.length_m < distance_m) return node;
    }
    for (const Arc& arc : arcs) reach(arc.to, distance_m + arc.length_m, node, best_m);
    if (forwards_ ? graph_.starts_link(node) : graph_.ends_link(node)) {
      const std::uint32_t other = forwards_ ? node + 1 : node - 1;
      reach(other, distance_m + graph_.distance_m(node, other), node, best_m);
    }
    return node;
  }

 private:
  float estimate(std::uint32_t node, float distance_m) const {
    return distance_m + weight_ * distance_between(graph_.position(node), target_);
  }

  void reach(std::uint32_t node, float distance_m, std::uint32_t parent, float best_m) {
    if (!labels_.improve(node, distance_m, parent)) return;
    const float estimate_m = estimate(node, distance_m);
    if (estimate_m < best_m) frontier_.push(estimate_m, node);
  }

  const Hierarchy& hierarchy_;
  const PortalGraph& graph_;
  Labels& labels_;
  Frontier& frontier_;
  bool forwards_;
  glm::vec3 target_;
  float weight_;
};

Hierarchy::Hierarchy(const PortalGraph& graph, const Contracted& contracted)
    : graph_(graph), first_arc_{0} {
  for (const std::vector<Arc>& arcs : contracted.arcs) {
    arcs_.insert(arcs_.end(), arcs.begin(), arcs.end());
    first_arc_.push_back(arcs_.size());
  }
  arcs_.shrink_to_fit();
}

bool Hierarchy::search(const GroundPoint& from, const GroundPoint& to, Scratch& scratch,
                       std::vector<std::uint32_t>& path, std::uint32_t& work) const {
  UpwardSearch forwards(*this, scratch, true, from, to.position);
  UpwardSearch backwards(*this, scratch, false, to, from.position);
  float best_m = kUnreached;
  std::uint32_t meeting = kNoNode;
  while (true) {
    UpwardSearch& climb =
        forwards.lowest_estimate_m() <= backwards.lowest_estimate_m() ? forwards : backwards;
    if (climb.lowest_estimate_m() >= best_m) break;
    const std::uint32_t node = climb.advance(best_m, work);
    const float through_m = scratch.labels[0][node].distance_m + scratch.labels[1][node].distance_m;
    if (through_m < best_m) {
      best_m = through_m;
      meeting = node;
    }
  }
  if (meeting == kNoNode) return false;
  unpack(meeting, scratch, path);
  work += path.size() / 2;
  return true;
}

// An arc is stored at the less important of its two nodes. A link has no arc.
std::uint32_t Hierarchy::via(std::uint32_t from, std::uint32_t to) const {
  if (to == from + 1 && graph_.starts_link(from)) return kNoNode;
  for (const Arc& arc : arcs_up(from)) {
    if (arc.to == to) return arc.via;
  }
  return std::ranges::find(arcs_up(to), from, &Arc::to)->via;
}

void Hierarchy::unpack(std::uint32_t meeting, Scratch& scratch,
                       std::vector<std::uint32_t>& path) const {
  // A stack of the nodes still to be reached, with the next one on top.
  std::vector<std::uint32_t>& pending = scratch.pending;
  pending.clear();
  for (std::uint32_t node = meeting; node != kNoNode; node = scratch.labels[1][node].parent) {
    pending.push_back(node);
  }
  std::ranges::reverse(pending);
  for (std::uint32_t node = meeting; (node = scratch.labels[0][node].parent) != kNoNode;) {
    pending.push_back(node);
  }
  path.clear();
  while (!pending.empty()) {
    const std::uint32_t between = path.empty() ? kNoNode : via(path.back(), pending.back());
    if (between == kNoNode) {
      path.push_back(pending.back());
      pending.pop_back();
    } else {
      pending.push_back(between);
    }
  }
}

std::size_t Hierarchy::memory_bytes() const {
  return first_arc_.size() * sizeof(std::uint32_t) + arcs_.size() * sizeof(Arc);
}

}  // namespace townsfolk::nav
