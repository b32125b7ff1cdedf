#include "server/nav/route/hub_labels.h"

#include <algorithm>
#include <bit>

#include "server/nav/route/frontier.h"

namespace townsfolk::nav {
namespace {

// A node does not list a hub if the hubs that it has give a way that is at most this much longer.
constexpr float kLabelSlack = 1.005F;
// Labels are not tried if the memory allows fewer entries than this for each node.
constexpr std::size_t kEntriesPerNodeMin = 40;

// A distance and an entry in one number, so that the lower number has the lower distance.
std::uint64_t pack_way(float distance_m, std::uint32_t entry) {
  return std::uint64_t{std::bit_cast<std::uint32_t>(distance_m)} << 32 | entry;
}
float distance_of_way(std::uint64_t way) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(way >> 32));
}
const std::uint64_t kNoWay = pack_way(kUnreached, kNoNode);

}  // namespace

class HubLabels::Builder {
 public:
  explicit Builder(const PortalGraph& graph)
      : steps_(graph),
        entries_(graph.count()),
        hops_(graph.count()),
        from_hub_m_(graph.count(), kUnreached) {}

  std::size_t entry_count() const { return entry_count_; }

  // Dijkstra's search from the hub. It does not go on from nodes that earlier hubs serve as well.
  void add_hub(std::uint32_t hub, std::uint16_t rank) {
    for (const Entry& entry : entries_[hub]) from_hub_m_[entry.hub] = entry.distance_m;
    reached_.restart(entries_.size());
    reached_.improve(hub, 0, kNoNode);
    for (frontier_.push(0, hub); !frontier_.empty();) {
      const float distance_m = frontier_.lowest_cost();
      const std::uint32_t node = frontier_.pop();
      if (distance_m > reached_[node].distance_m) continue;
      if (node != hub && is_served(node, distance_m)) continue;
      const std::uint32_t next = reached_[node].parent;
      hops_[node].push_back({next, node == hub ? 0 : std::uint32_t(entries_[next].size() - 1)});
      entries_[node].push_back({distance_m, rank, static_cast<std::uint16_t>(node)});
      ++entry_count_;
      for (const auto& [other, length_m] : steps_.to(node)) {
        if (reached_.improve(other, distance_m + length_m, node)) {
          frontier_.push(distance_m + length_m, other);
        }
      }
    }
    for (const Entry& entry : entries_[hub]) from_hub_m_[entry.hub] = kUnreached;
  }

  void write(HubLabels& labels) const {
    labels.entries_.reserve(entry_count_);
    labels.next_entry_.reserve(entry_count_);
    labels.first_entry_ = {0};
    for (const std::vector<Entry>& own : entries_) {
      labels.entries_.insert(labels.entries_.end(), own.begin(), own.end());
      labels.first_entry_.push_back(labels.entries_.size());
    }
    for (const std::vector<Hop>& own : hops_) {
      for (const auto [node, index] : own) {
        labels.next_entry_.push_back(node == kNoNode ? kNoNode : labels.first_entry_[node] + index);
      }
    }
  }

 private:
  // The next node on the way to a hub, and the index of that hub in its label.
  struct Hop {
    std::uint32_t node;
    std::uint32_t index;
  };

  bool is_served(std::uint32_t node, float distance_m) const {
    return std::ranges::any_of(entries_[node], [&](const Entry& entry) {
      return entry.distance_m + from_hub_m_[entry.hub] <= distance_m * kLabelSlack;
    });
  }

  const Steps steps_;
  std::vector<std::vector<Entry>> entries_;
  std::vector<std::vector<Hop>> hops_;
  std::size_t entry_count_ = 0;
  std::vector<float> from_hub_m_;
  Labels reached_;
  Frontier frontier_;
};

HubLabels::HubLabels(const PortalGraph& graph, std::span<const std::uint32_t> order,
                     std::size_t bytes_max)
    : graph_(&graph) {
  const std::size_t entries_max = bytes_max / (sizeof(Entry) + sizeof(std::uint32_t));
  if (!graph.mesh().links().empty() ||
      graph.count() > std::min<std::size_t>(UINT16_MAX, entries_max / kEntriesPerNodeMin)) {
    return;
  }
  Builder builder(graph);
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    builder.add_hub(order[rank], static_cast<std::uint16_t>(rank));
    if (builder.entry_count() > entries_max) return;
  }
  builder.write(*this);
}

bool HubLabels::look_up(const GroundPoint& from, const GroundPoint& to, Scratch& scratch,
                        std::vector<std::uint32_t>& path, std::uint32_t& work) const {
  if (scratch.size() < graph_->count()) scratch.resize(graph_->count(), kNoWay);
  std::uint32_t entries_read = 0;
  const auto for_each_entry = [&](const GroundPoint& end, auto&& visit) {
    for (const std::uint32_t node : graph_->of(end.polygon)) {
      const float first_m = graph_->distance_m(end, node);
      const std::uint32_t last = first_entry_[node + 1];
      for (std::uint32_t at = first_entry_[node]; at < last; ++at) {
        visit(scratch[entries_[at].hub], first_m + entries_[at].distance_m, at);
      }
      entries_read += last - first_entry_[node];
    }
  };
  for_each_entry(from, [](std::uint64_t& way, float distance_m, std::uint32_t entry) {
    way = std::min(way, pack_way(distance_m, entry));
  });
  float best_m = kUnreached;
  std::array<std::uint32_t, 2> halves{};
  for_each_entry(to, [&](std::uint64_t way, float distance_m, std::uint32_t entry) {
    if (distance_m + distance_of_way(way) >= best_m) return;
    best_m = distance_m + distance_of_way(way);
    halves = {static_cast<std::uint32_t>(way), entry};
  });
  for (const std::uint32_t node : graph_->of(from.polygon)) {
    const std::uint32_t last = first_entry_[node + 1];
    for (std::uint32_t at = first_entry_[node]; at < last; ++at) scratch[entries_[at].hub] = kNoWay;
  }
  work += entries_read / 64;
  if (best_m == kUnreached) return false;

  const auto follow = [&](std::uint32_t entry) {
    for (; entry != kNoNode; entry = next_entry_[entry]) path.push_back(entries_[entry].node);
  };
  path.clear();
  follow(halves[0]);
  // Both halves end with the hub.
  path.pop_back();
  const auto first_half = std::ssize(path);
  follow(halves[1]);
  std::reverse(path.begin() + first_half, path.end());
  work += path.size() / 4;
  return true;
}

std::size_t HubLabels::memory_bytes() const {
  return entries_.size() * sizeof(Entry) +
         (first_entry_.size() + next_entry_.size()) * sizeof(std::uint32_t);
}

}  // namespace townsfolk::nav
