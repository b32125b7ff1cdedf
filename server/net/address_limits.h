#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "base/token_bucket.h"

// docs/security.md states these limits. Times are the caller's, in microseconds.
namespace townsfolk::net {

// For each address. 0 is no limit.
struct AddressLimits {
  std::int64_t connections = 64;
  std::int64_t connects_per_s = 20;
  std::int64_t messages_per_s = 4'000;
  bool on_loopback = false;
};

// Who is at the other end of a connection.
struct Peer {
  // An IPv4 address is mapped into IPv6.
  std::array<unsigned char, 16> address{};

  bool is_loopback() const;
  std::string text() const;
};

// A token bucket with a burst of five seconds' worth.
class RateLimit {
 public:
  // A rate of 0 allows everything.
  explicit RateLimit(std::int64_t per_s) : burst_(5 * per_s), bucket_(per_s, burst_, 0) {}

  // A refused amount is not counted. An amount over the burst is allowed when the bucket is full.
  bool allows(std::int64_t amount, std::int64_t now_us) {
    return bucket_.try_spend(std::min(amount, burst_), now_us);
  }
  bool is_full(std::int64_t now_us) const { return bucket_.is_full(now_us); }

 private:
  std::int64_t burst_;
  base::TokenBucket<1'000'000> bucket_;
};

// What each address is using.
class AddressBook {
 public:
  enum class Verdict : std::uint8_t {
    kAdmitted,
    // The first few of these can be told so. The rest are dropped.
    kTooMany,
    kFarTooMany,
    kTooOften,
  };

  // Holds a connection's place in its address's count.
  struct Pass {
    Verdict verdict = Verdict::kAdmitted;
    // Null for an address that is exempt.
    std::shared_ptr<RateLimit> messages;
    std::shared_ptr<void> excess;
  };

  explicit AddressBook(const AddressLimits& limits) : limits_(limits) {}

  Pass enter(const Peer& peer, std::int64_t now_us);
  std::size_t size() const { return entries_.size(); }

 private:
  // Passes share the pointers, and so count themselves.
  struct Entry {
    RateLimit connects;
    std::shared_ptr<RateLimit> messages;
    std::shared_ptr<void> excess = std::make_shared<char>();
  };

  void forget_the_idle(std::int64_t now_us);

  AddressLimits limits_;
  // Ordered, because whoever picks the keys could make them collide in a hash.
  std::map<std::array<unsigned char, 16>, Entry> entries_;
  std::int64_t next_sweep_us_ = 0;
};

}  // namespace townsfolk::net
