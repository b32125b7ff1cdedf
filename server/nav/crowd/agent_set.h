#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "server/nav/crowd/crowd_types.h"

namespace townsfolk::nav {

// Calls `visit` with the agent of each bit of word number `word`, lowest first.
template <typename Visit>
inline void for_each_in_word(std::size_t word, std::uint64_t bits, Visit&& visit) {
  for (; bits != 0; bits &= bits - 1) {
    visit(static_cast<AgentIndex>(word * 64 + std::countr_zero(bits)));
  }
}

// A bit set of agents. Threads may insert and erase at the same time. Members are always read back
// in order of index, so parallel phases use it to report deterministically.
class AgentSet {
 public:
  void make_room_for(AgentIndex agent) {
    if (agent / 64 >= words_.size()) words_.resize(agent / 64 + 1);
  }

  bool contains(AgentIndex agent) const { return (shared(agent).load(kOrder) & bit(agent)) != 0; }
  void insert(AgentIndex agent) {
    if (!contains(agent)) shared(agent).fetch_or(bit(agent), kOrder);
  }
  void erase(AgentIndex agent) {
    if (contains(agent)) shared(agent).fetch_and(~bit(agent), kOrder);
  }
  void assign(AgentIndex agent, bool member) { member ? insert(agent) : erase(agent); }

  // The methods from here on are not atomic: only one thread may use a given word.
  std::size_t word_count() const { return words_.size(); }
  std::uint64_t& word(std::size_t index) { return words_[index]; }
  std::uint64_t word(std::size_t index) const { return words_[index]; }

  void clear() { std::ranges::fill(words_, 0); }
  bool empty() const {
    return std::ranges::all_of(words_, [](std::uint64_t bits) { return bits == 0; });
  }
  std::uint32_t count() const {
    std::uint32_t members = 0;
    for (const std::uint64_t bits : words_) members += bits != 0 ? std::popcount(bits) : 0;
    return members;
  }

  // Visits every member, and leaves the set empty.
  template <typename Visit>
  void drain(Visit&& visit) {
    for (std::size_t index = 0; index < words_.size(); ++index) {
      if (words_[index] == 0) continue;
      for_each_in_word(index, words_[index], visit);
      words_[index] = 0;
    }
  }

  // Removes members, starting at word `cursor` and wrapping round, until `taken` has at least
  // `count` that are also in `among`. The moving cursor keeps a flood of members from starving any
  // index.
  void take(std::size_t count, const AgentSet& among, std::size_t& cursor,
            std::vector<AgentIndex>& taken) {
    taken.clear();
    for (std::size_t seen = 0; seen < words_.size(); ++seen) {
      if (taken.size() >= count) return;
      if (words_[cursor] != 0) {
        for_each_in_word(cursor, std::exchange(words_[cursor], 0) & among.word(cursor),
                         [&](AgentIndex agent) { taken.push_back(agent); });
      }
      if (++cursor == words_.size()) cursor = 0;
    }
    cursor = 0;
  }

  void insert_all(const AgentSet& others) {
    for (std::size_t index = 0; index < words_.size(); ++index) words_[index] |= others.word(index);
  }

  void drain_into(std::vector<AgentIndex>& list) {
    std::array<AgentIndex, 1024> buffer;
    auto end = buffer.begin();
    for (std::size_t index = 0; index < words_.size(); ++index) {
      for_each_in_word(index, std::exchange(words_[index], 0),
                       [&](AgentIndex agent) { *end++ = agent; });
      if (buffer.end() - end >= 64 && index + 1 < words_.size()) continue;
      list.insert(list.end(), buffer.begin(), std::exchange(end, buffer.begin()));
    }
  }

 private:
  static constexpr std::memory_order kOrder = std::memory_order_relaxed;

  static std::uint64_t bit(AgentIndex agent) { return std::uint64_t{1} << (agent % 64); }
  std::atomic_ref<std::uint64_t> shared(AgentIndex agent) const {
    return std::atomic_ref(words_[agent / 64]);
  }

  // Mutable because std::atomic_ref cannot refer to a constant.
  mutable std::vector<std::uint64_t> words_;
};

}  // namespace townsfolk::nav
