#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace townsfolk::sim {

// Calls `work` for each number below `count`, on the threads of the caller's arena.
void run_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);
// Gives the calling thread's index in its arena, counting from 0.
int worker_index();

// Visits each item, and calls `fetch` for it some way ahead. In a large town the NPCs that a tick
// touches are far apart in memory, and waiting for each in turn would take most of the time.
template <typename Item, typename Fetch, typename Visit>
void for_each_fetched(std::span<const Item> items, const Fetch& fetch, const Visit& visit) {
  constexpr std::size_t kAhead = 32;
  for (const Item& item : items.first(std::min(kAhead, items.size()))) fetch(item);
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i + kAhead < items.size()) fetch(items[i + kAhead]);
    visit(items[i]);
  }
}

// Splits a list into chunks of a fixed size, each with its own list of results. Read in order,
// the results are the same however many threads made them.
template <typename Result>
class Chunks {
 public:
  template <typename Item, typename Work>
  void run(std::span<const Item> items, std::size_t chunk_items, const Work& work) {
    used_ = (items.size() + chunk_items - 1) / chunk_items;
    if (chunks_.size() < used_) chunks_.resize(used_);
    run_in_parallel(used_, [&](std::size_t chunk) {
      const std::span<const Item> rest = items.subspan(chunk * chunk_items);
      chunks_[chunk].results.clear();
      work(rest.first(std::min(chunk_items, rest.size())), chunks_[chunk].results);
    });
  }

  void append_to(std::vector<Result>& all) const {
    std::size_t size = all.size();
    for (const Chunk& chunk : std::span(chunks_).first(used_)) size += chunk.results.size();
    all.reserve(size);
    for (const Chunk& chunk : std::span(chunks_).first(used_)) {
      all.insert(all.end(), chunk.results.begin(), chunk.results.end());
    }
  }

  template <typename Visit>
  void for_each_result(const Visit& visit) const {
    for (const Chunk& chunk : std::span(chunks_).first(used_)) {
      for (const Result& result : chunk.results) visit(result);
    }
  }

  // Like for_each_result, but calls `fetch` for each result some way ahead.
  template <typename Fetch, typename Visit>
  void for_each_fetched_result(const Fetch& fetch, const Visit& visit) const {
    for (const Chunk& chunk : std::span(chunks_).first(used_)) {
      for_each_fetched<Result>(chunk.results, fetch, visit);
    }
  }

 private:
  // Each chunk has a cache line of its own, since neighbouring chunks grow on different threads.
  struct alignas(64) Chunk {
    std::vector<Result> results;
  };

  std::vector<Chunk> chunks_;
  std::size_t used_ = 0;
};

}  // namespace townsfolk::sim
