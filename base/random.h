#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace townsfolk {

// SplitMix64's finaliser: every input bit affects every output bit.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31);
}

constexpr std::uint64_t combine(std::uint64_t key, std::uint64_t value) {
  return scramble(key + 0x9e3779b97f4a7c15ULL + scramble(value));
}

// Names what a random number is for, so that two uses never share a stream.
constexpr std::uint64_t purpose(std::string_view name) {
  std::uint64_t key = 0;
  for (const char letter : name) key = combine(key, static_cast<unsigned char>(letter));
  return key;
}

// Counter-based random numbers. A stream depends only on its four keys, so no draw is changed by
// the order in which NPCs are visited, or by the thread that visits them.
class Random {
 public:
  constexpr Random(std::uint64_t seed, std::uint64_t subject, std::uint64_t use,
                   std::uint64_t occasion = 0)
      : key_(combine(combine(combine(seed, subject), use), occasion)) {}

  constexpr std::uint64_t bits() { return scramble(key_ += 0x9e3779b97f4a7c15ULL); }
  // Returns a number in [0, 1).
  constexpr float unit() { return static_cast<float>(bits() >> 40) * 0x1p-24F; }
  constexpr float between(float low, float high) { return low + (high - low) * unit(); }
  // Returns a number in [0, count).
  constexpr std::uint32_t below(std::uint32_t count) {
    return static_cast<std::uint32_t>(((bits() >> 32) * count) >> 32);
  }
  // Returns an index, with a chance in proportion to its weight. One weight must be above 0.
  constexpr std::size_t weighted(std::span<const double> weights) {
    double left = 0;
    for (const double weight : weights) left += weight;
    left *= unit();
    std::size_t chosen = 0;
    for (std::size_t i = 0; i < weights.size() && left >= 0; ++i) {
      if (weights[i] > 0) chosen = i;
      left -= weights[i];
    }
    return chosen;
  }

 private:
  std::uint64_t key_;
};

}  // namespace townsfolk
