#include "cognition/memory/forest_search.h"

#include <algorithm>

namespace townsfolk::memory {

template <typename Test>
const Cell* ForestSearch::search(const Forest::Tree& tree, const Test& test) {
  const auto leaf = memory_.forest().search(tree, queue_, [&](Forest::Node each) {
    const Cell& cell = memory_.cell_at(each);
    return !cell.is_spill && test(cell);
  });
  return leaf ? &memory_.cell_at(*leaf) : nullptr;
}

template <typename Test>
std::vector<const Cell*> ForestSearch::gather(const Test& test) {
  std::vector<const Cell*> found;
  for (const Forest::Tree& tree : memory_.forest().trees()) {
    search(tree, [&](const Cell& cell) {
      if (test(cell)) found.push_back(&cell);
      return false;
    });
  }
  return found;
}

const Cell* ForestSearch::find_id(std::uint32_t id, float created_s) {
  const std::span<const Forest::Tree> trees = memory_.forest().trees();
  auto later = std::ranges::upper_bound(trees, created_s, {}, &Forest::Tree::created_s);
  auto earlier = later;
  while (earlier != trees.begin() || later != trees.end()) {
    const bool back = later == trees.end() ||
                      (earlier != trees.begin() &&
                       created_s - (earlier - 1)->created_s <= later->created_s - created_s);
    const Cell* found =
        search(back ? *--earlier : *later++, [&](const Cell& cell) { return cell.id == id; });
    if (found != nullptr) return found;
  }
  return nullptr;
}

const Cell* ForestSearch::find(Topic topic) {
  const std::span<const Forest::Tree> trees = memory_.forest().trees();
  for (std::size_t left = trees.size(); left > 0; --left) {
    const Cell* found =
        search(trees[left - 1], [&](const Cell& cell) { return cell.topic() == topic; });
    if (found != nullptr) return found;
  }
  return nullptr;
}

std::vector<const Cell*> ForestSearch::all_about(Subject subject) {
  return gather([&](const Cell& cell) { return cell.topic().subject == subject; });
}

std::vector<const Cell*> ForestSearch::all_of(Kind kind) {
  return gather([&](const Cell& cell) { return cell.kind == kind; });
}

}  // namespace townsfolk::memory
