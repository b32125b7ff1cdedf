#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>

#include "base/aligned_allocator.h"

namespace townsfolk::base {

// A stable counting sort, which remembers where each bucket starts.
class CountingSort {
 public:
  // `buckets` has the bucket of each item, below `bucket_count`. Calls `place(from, to)` for each
  // item in turn, with its old index and its new one.
  template <typename Place>
  void sort(std::span<const std::uint32_t> buckets, std::size_t bucket_count, const Place& place) {
    // The counts are stored two places up, and placing the items moves each start down by one.
    starts_.assign(bucket_count + 2, 0);
    std::uint32_t* const starts = starts_.data();
    for (const std::uint32_t bucket : buckets) ++starts[bucket + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t from = 0; from < buckets.size(); ++from) {
      place(from, starts[buckets[from] + 1]++);
    }
  }

  // The new index of the bucket's first item. For `bucket_count` it is the number of items.
  const std::uint32_t& start(std::size_t bucket) const { return starts_[bucket]; }

 private:
  AlignedVector<std::uint32_t> starts_;
};

}  // namespace townsfolk::base
