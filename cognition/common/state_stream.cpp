#include "cognition/common/state_stream.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "cognition/common/random.h"

namespace townsfolk {

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8,
              "numbers are saved as they lie in memory");

void StateStream::refuse(std::string_view what) {
  throw DamagedState(std::string(what) + " is not one that the town could have had");
}

std::size_t StateStream::pass_count(std::size_t count) {
  const std::uint32_t passed = pass(static_cast<std::uint32_t>(count));
  require(passed <= unread_.size(), "the length of a list");
  return passed;
}

void StateStream::carry_bytes(std::span<std::byte> bytes) {
  if (!reading_) {
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    return;
  }
  if (bytes.size() > unread_.size()) throw DamagedState("the state ends too soon");
  std::ranges::copy(unread_.first(bytes.size()), bytes.begin());
  unread_ = unread_.subspan(bytes.size());
}

void StateStream::put_bytes(std::span<const std::byte> bytes) {
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

std::uint64_t StateStream::drain_into(std::uint64_t hash) {
  hash = combine(hash, bytes_.size());
  for (std::size_t offset = 0; offset < bytes_.size(); offset += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes_[offset], std::min(sizeof word, bytes_.size() - offset));
    hash = combine(hash, word);
  }
  bytes_.clear();
  return hash;
}

}  // namespace townsfolk
