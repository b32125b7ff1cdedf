#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "server/store/journal/entry.h"

namespace townsfolk::store {

// The answers to recent commands, so that one which is sent again after a restart is not carried
// out again.
class RecentReceipts {
 public:
  void add(const Answered& answered);
  // Call 20 times a second. It forgets callers who have long given no command.
  void age();

  std::map<proto::CallerKey, proto::Receipts> by_caller() const;
  void serialize(StateStream& stream);

 private:
  struct Page {
    proto::Receipts receipts;
    std::size_t bytes = 0;
    proto::Tick added_at = 0;
  };

  std::map<proto::CallerKey, Page> pages_;
  std::size_t bytes_ = 0;
  proto::Tick now_ = 0;
};

}  // namespace townsfolk::store
