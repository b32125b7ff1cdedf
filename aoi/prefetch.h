#pragma once

namespace townsfolk::aoi {

enum class Fetch { kToRead, kToWrite, kToReadLater };

// Prefetches a cache line. g++ deletes calls to a function that holds only the builtin, because it
// sees no effect. The empty asm statement prevents that.
template <Fetch kPurpose = Fetch::kToRead>
inline void prefetch(const void* address) {
  __builtin_prefetch(address, kPurpose == Fetch::kToWrite ? 1 : 0,
                     kPurpose == Fetch::kToReadLater ? 2 : 3);
  asm volatile("");
}

}  // namespace townsfolk::aoi
