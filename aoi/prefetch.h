#pragma once

namespace townsfolk::aoi {

enum class Fetch { kToRead, kToWrite, kToReadLater };

// Asks for a cache line ahead of its use. g++ takes a function that holds nothing but the builtin
// for one without effect, and deletes the calls to it. The empty statement prevents that.
template <Fetch kPurpose = Fetch::kToRead>
inline void prefetch(const void* address) {
  __builtin_prefetch(address, kPurpose == Fetch::kToWrite ? 1 : 0,
                     kPurpose == Fetch::kToReadLater ? 2 : 3);
  asm volatile("");
}

}  // namespace townsfolk::aoi
