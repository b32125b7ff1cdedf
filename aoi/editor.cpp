#include "aoi/editor.h"

#include <algorithm>

#include "aoi/scans.h"

namespace townsfolk::aoi {
namespace {

// Runs one binary search for each edit, all in lockstep, so that no search waits for its previous
// comparison.
template <typename KeyAt>
void search_together(std::span<const Edit> edits, std::uint32_t count, std::uint32_t* places,
                     KeyAt key_at) {
  while (count > 0) {
    const std::uint32_t step = std::max(count / 2, 1U);
    for (std::size_t index = 0; index < edits.size(); ++index) {
      const bool below = key_at(places[index] + step - 1) < edits[index].key;
      places[index] += step & -static_cast<std::uint32_t>(below);
    }
    count -= step;
  }
}

}  // namespace

void Editor::locate(std::span<const Edit> edits, std::span<const Node> nodes, SplitKeys keys,
                    const Key* table) {
  edits_ = edits;
  places_.recycle();
  places_.end_at(std::fill_n(places_.room(edits.size()), edits.size(), 0));
  if (nodes.empty() || std::ranges::all_of(edits, &Edit::sweeps)) return;
  if (keys.evens == nullptr) {
    search_together(edits, nodes.size(), places_.begin(),
                    [=](std::size_t index) { return table[nodes[index]]; });
  } else {
    search_together(edits, nodes.size(), places_.begin(),
                    [=](std::size_t index) { return keys[index]; });
  }
}

// A view that holds a point has its low sentinel at most one width before it. Jumps that are
// closer together than that share one scan of the list.
void Editor::record_jumps(const KeyTable& table, std::span<const Node> nodes, Key widest_view,
                          Buffer<Record>& records) {
  jumps_.recycle();
  const Edit** out = jumps_.room(edits_.size());
  for (const Edit& edit : edits_) {
    *out = &edit;
    out += edit.ends_jump() ? 1 : 0;
  }
  jumps_.end_at(out);
  const auto key_at = [&](std::size_t index) { return table.now()[kX][nodes[index]]; };
  for (const Edit** first = jumps_.begin(); first != jumps_.end();) {
    const Edit** last = first;
    while (last + 1 != jumps_.end() && last[1]->key - last[0]->key <= 2 * widest_view) ++last;
    const std::size_t end = places_[*last - edits_.data()];
    const std::size_t begin = first_not_below((*first)->key - widest_view, end, key_at);
    collect_squares(table, nodes.subspan(begin, end - begin));
    record_squares({first, last + 1}, widest_view, records);
    first = last + 1;
  }
}

void Editor::collect_squares(const KeyTable& table, std::span<const Node> nodes) {
  collect_low_sentinels(nodes, lows_);
  for (const int present : {0, 1}) {
    const Keys& keys = present != 0 ? table.now() : table.was();
    Square* out = squares_[present].restart(lows_.size());
    for (const Node low : lows_) {
      *out++ = {keys[kX][low], keys[kZ][low], keys.width(low), observer_of(low)};
    }
    squares_[present].end_at(out);
  }
}

// Tests each jump against the nearby views. A view that held a departing entity, but is no longer
// near it, already crossed it in the slide.
void Editor::record_squares(std::span<const Edit* const> jumps, Key widest_view,
                            Buffer<Record>& records) const {
  const std::span<const Square> present = squares_[1];
  std::size_t begin = 0;
  std::size_t end = 0;
  for (const Edit* jump : jumps) {
    const Key x = jump->key;
    const Key z = jump->other;
    while (end < present.size() && present[end].x < x) ++end;
    while (begin < end && present[begin].x < x - widest_view) ++begin;
    const bool arrives = jump->kind == Edit::Kind::kArrive;
    const Record entity_part = make_record(0, jump->node, arrives);
    Record* out = records.room(end - begin);
    for (const Square& square : std::span(squares_[arrives ? 1 : 0].begin() + begin, end - begin)) {
      *out = make_record(square.observer, 0, false) | entity_part;
      out += static_cast<int>(within_width(x - square.x, square.width)) &
             static_cast<int>(within_width(z - square.z, square.width));
    }
    records.end_at(out);
  }
}

// Merges the list with its edits in one pass, starting at the first edit.
void Editor::apply(List& list) {
  std::size_t index = std::ranges::find_if_not(edits_, &Edit::sweeps) - edits_.begin();
  if (index == edits_.size()) return;
  const std::span<const Node> nodes = list.nodes();
  const std::size_t unchanged = places_[index];
  const Node* next = nodes.data() + unchanged;
  Node* out = tail_.restart(nodes.size() - unchanged + edits_.size());
  Node* const leaving = leaving_.restart(edits_.size());
  while (index < edits_.size()) {
    if (edits_[index].sweeps()) {
      ++index;
      continue;
    }
    // Nodes with equal keys are in no order, so all the edits at one key are made together.
    const Key key = edits_[index].key;
    Node* leaving_end = leaving;
    for (; index < edits_.size() && edits_[index].key == key; ++index) {
      const Node* place = std::max(next, nodes.data() + places_[index]);
      out = std::copy(next, place, out);
      next = place;
      *out = *leaving_end = edits_[index].node;
      out += edits_[index].inserts() ? 1 : 0;
      leaving_end += edits_[index].removes() ? 1 : 0;
    }
    if (leaving_end - leaving > 1) std::sort(leaving, leaving_end);
    for (auto left = leaving_end - leaving; left > 0; ++next) {
      if (*next == *leaving || std::binary_search(leaving + 1, leaving_end, *next)) {
        --left;
      } else {
        *out++ = *next;
      }
    }
  }
  out = std::copy(next, nodes.data() + nodes.size(), out);
  list.replace_tail(unchanged, {tail_.begin(), out});
}

}  // namespace townsfolk::aoi
