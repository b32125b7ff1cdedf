#include "base/state_stream.h"

#include <array>
#include <bit>
#include <cstring>

#include "base/random.h"

namespace townsfolk {

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8,
              "numbers are saved as they lie in memory");

void StateStream::refuse(std::string_view what) {
  throw DamagedState(std::string(what) + " is out of range");
}

std::size_t StateStream::item_count(std::size_t count) {
  const std::uint32_t passed = value(static_cast<std::uint32_t>(count));
  require(passed <= unread_.size(), "the length of a list");
  return passed;
}

void StateStream::refuse_end() { throw DamagedState("the state ends too soon"); }

void StateStream::grow(std::size_t count) { bytes_.resize(2 * (written_ + count)); }

// Four words at a time, since each waits for a multiplication.
std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t hash) {
  std::array<std::uint64_t, 4> lanes = {hash, 1, 2, 3};
  const auto fold = [&](const std::byte* from, std::size_t count) {
    std::array<std::uint64_t, 4> words{};
    std::memcpy(words.data(), from, count);
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      lanes[lane] = combine(lanes[lane], words[lane]);
    }
  };
  hash = bytes.size();
  for (; bytes.size() >= sizeof lanes; bytes = bytes.subspan(sizeof lanes)) {
    fold(bytes.data(), sizeof lanes);
  }
  if (!bytes.empty()) fold(bytes.data(), bytes.size());
  for (const std::uint64_t lane : lanes) hash = combine(hash, lane);
  return hash;
}

}  // namespace townsfolk
