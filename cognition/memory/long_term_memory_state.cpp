// Long-term memory going out to a save, and coming back.
#include <algorithm>
#include <cmath>
#include <vector>

#include "cognition/memory/long_term_memory.h"

namespace townsfolk::memory {
namespace {

void serialize_cell(Cell& cell, StateStream& state, double now_s) {
  state.fields(cell.id, cell.rest);
  if (cell.id == 0) return;
  state.fields(cell.subject_sort, cell.subject_id, cell.kind, cell.created_s, cell.is_spill,
               cell.size);
  state.require(static_cast<std::size_t>(cell.kind) < kKindNames.size() &&
                    cell.size <= kCellBytesMax && std::isfinite(cell.created_s),
                "a cell of memory");
  state.raw_bytes(std::span(cell.bytes).first(cell.size));
  if (cell.is_spill) return;
  Trace& trace = cell.trace;
  state.fields(trace.recalled_at, trace.strength, trace.rate, cell.lifetime_s, cell.recalls);
  state.require(trace.recalled_at >= 0 && trace.recalled_at <= now_s && trace.strength >= 0 &&
                    trace.strength <= 1 && trace.rate >= 0 && std::isfinite(trace.rate) &&
                    cell.lifetime_s >= 0,
                "the strength of a memory");
}

}  // namespace

// Each cell must be in just one chain: a memory's, or that of the free cells.
void LongTermMemory::check_chains(const StateStream& state) const {
  std::vector<bool> chained(cells_.size());
  const auto follow = [&](Forest::Node first, bool in_use) {
    std::size_t bytes = 0;
    for (Forest::Node leaf = first; leaf != Forest::kNone; leaf = cells_[leaf].rest) {
      state.require(leaf < cells_.size() && !chained[leaf] && (cells_[leaf].id != 0) == in_use &&
                        cells_[leaf].is_spill == (in_use && leaf != first),
                    "a chain of cells");
      chained[leaf] = true;
      bytes += cells_[leaf].size;
    }
    state.require(bytes <= kContentBytesMax, "the content of a memory");
  };
  follow(free_cell_, false);
  for (const Forest::Node head : by_id_) follow(head, true);
  state.require(std::ranges::count(chained, false) == 0, "a chain of cells");
}

void LongTermMemory::rebuild_indexes(const StateStream& state) {
  by_id_.reserve(cells_.size());
  by_topic_.reserve(cells_.size());
  for (const Cell& cell : cells_) {
    state.require(cell.id <= last_id_, "the id of a cell");
    cells_used_ += cell.id != 0 ? 1 : 0;
    if (cell.id == 0 || cell.is_spill) continue;
    by_id_.push_back(leaf_of(cell));
    by_topic_.push_back(cell.topic().key() << kLeafBits | leaf_of(cell));
    next_forgetting_s_ = std::min(next_forgetting_s_, cell.forgotten_at_s());
  }
  const auto id_of = [&](Forest::Node leaf) { return cells_[leaf].id; };
  const auto topic_of = [](std::uint64_t entry) { return entry >> kLeafBits; };
  std::ranges::sort(by_id_, {}, id_of);
  std::ranges::sort(by_topic_);
  state.require(std::ranges::adjacent_find(by_id_, {}, id_of) == by_id_.end() &&
                    std::ranges::adjacent_find(by_topic_, {}, topic_of) == by_topic_.end(),
                "a memory that is held twice");
  by_kind_.reserve(by_id_.size());
  for (std::size_t kind = 0; kind < kKindNames.size(); ++kind) {
    for (const Forest::Node head : by_id_) {
      if (cells_[head].kind == static_cast<Kind>(kind)) by_kind_.push_back(head);
    }
    kind_starts_[kind + 1] = static_cast<std::uint16_t>(by_kind_.size());
  }
}

void LongTermMemory::serialize(StateStream& state, double now_s, const StoreRules& rules) {
  if (state.reading()) *this = {};
  state.fields(last_id_, free_cell_);
  const std::size_t count = state.item_count(cells_.size());
  state.require(count <= rules.cells_max && last_id_ <= INT32_MAX, "the number of cells");
  if (state.reading()) cells_.resize(count);
  for (Cell& cell : cells_) serialize_cell(cell, state, now_s);
  std::vector<bool> unplaced;
  if (state.reading()) {
    rebuild_indexes(state);
    check_chains(state);
    unplaced.reserve(count);
    for (const Cell& cell : cells_) unplaced.push_back(cell.id != 0);
  }
  forest_.serialize(state, unplaced);
}

}  // namespace townsfolk::memory
