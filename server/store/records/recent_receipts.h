#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "server/store/records/entry.h"

namespace townsfolk::store {

// The answers to recent commands. A command that is sent again after a restart gets its first
// answer, and is not carried out twice.
class RecentReceipts {
 public:
  // A caller is forgotten this long after its last command, as in a running server.
  static constexpr proto::Tick kKeptTicks = proto::Tick{300} * proto::kTicksPerSecond;

  struct Caller {
    proto::Receipts receipts;
    std::size_t bytes = 0;
    proto::Tick added_at = 0;
  };

  void add(const Answered& answered);
  // Adds a caller from a save. Returns false if that caller is here already.
  bool restore(const proto::CallerKey& key, proto::Receipts receipts, proto::Tick age_ticks);
  // Call it 20 times a second. It forgets callers after kKeptTicks.
  void age();

  std::map<proto::CallerKey, proto::Receipts> by_caller() const;
  const std::map<proto::CallerKey, Caller>& callers() const { return callers_; }
  proto::Tick age_ticks_of(const Caller& caller) const { return now_ - caller.added_at; }

 private:
  std::map<proto::CallerKey, Caller> callers_;
  std::size_t bytes_ = 0;
  proto::Tick now_ = 0;
};

}  // namespace townsfolk::store
