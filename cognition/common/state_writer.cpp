#include "cognition/common/state_writer.h"

#include <algorithm>
#include <cstring>

#include "cognition/common/random.h"

namespace townsfolk {

void StateWriter::put_bytes(std::span<const std::byte> bytes) {
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

std::uint64_t StateWriter::drain_into(std::uint64_t hash) {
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
