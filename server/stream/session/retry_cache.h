#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <string_view>

namespace townsfolk::stream {

// One client's latest commands and their answers, by request id. It also knows the highest id that
// it has dropped, so that a late retry is never mistaken for a new command.
class RetryCache {
 public:
  struct Entry {
    // A hash of the command. It distinguishes a retry from another command with the same id.
    std::size_t fingerprint = 0;
    std::uint64_t ticket = 0;
    // Empty until the command is answered.
    std::string answer;
  };

  RetryCache(std::size_t entries_max, std::size_t answer_bytes_max)
      : entries_max_(entries_max), answer_bytes_max_(answer_bytes_max) {}

  const Entry* find(std::uint32_t id) const {
    const auto found = entries_.find(id);
    return found == entries_.end() ? nullptr : &found->second;
  }
  // For an id that find() does not know. Ids wrap around.
  bool may_have_forgotten(std::uint32_t id) const {
    return forgotten_through_ && static_cast<std::int32_t>(id - *forgotten_through_) <= 0;
  }

  void forget_through(std::uint32_t id) {
    if (!may_have_forgotten(id)) forgotten_through_ = id;
  }

  void open(std::uint32_t id, std::size_t fingerprint, std::uint64_t ticket) {
    if (entries_.size() == entries_max_) forget_oldest();
    entries_[id] = {fingerprint, ticket, {}};
    order_.push_back(id);
  }
  void set_answer(std::uint32_t id, std::string_view answer) {
    const auto found = entries_.find(id);
    if (found == entries_.end()) return;
    found->second.answer = answer;
    answer_bytes_ += answer.size();
    while (answer_bytes_ > answer_bytes_max_) forget_oldest();
  }

  // An estimate of the memory that the cache uses.
  std::size_t bytes() const {
    return (entries_.capacity() + 8) * (sizeof(Entry) + 32) + answer_bytes_;
  }

 private:
  void forget_oldest() {
    const std::uint32_t id = order_.front();
    order_.pop_front();
    answer_bytes_ -= entries_.extract(id).mapped().answer.size();
    forget_through(id);
  }

  std::size_t entries_max_;
  std::size_t answer_bytes_max_;
  absl::flat_hash_map<std::uint32_t, Entry> entries_;
  // The ids, oldest first. Unlike a deque, an empty list allocates nothing, and most are empty.
  std::list<std::uint32_t> order_;
  std::size_t answer_bytes_ = 0;
  std::optional<std::uint32_t> forgotten_through_;
};

}  // namespace townsfolk::stream
