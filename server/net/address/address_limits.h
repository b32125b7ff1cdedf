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

// The limits for each client address. 0 means no limit.
struct AddressLimits {
  std::int64_t connections = 64;
  std::int64_t connects_per_s = 20;
  std::int64_t messages_per_s = 4'000;
  bool on_loopback = false;
};

// The remote end of a connection.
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

// Tracks each address's connections and rates against the limits.
class AddressLimiter {
 public:
  enum class Verdict : std::uint8_t {
    kAdmitted,
    // Over the limit on connections. The peer can still be told so.
    kTooMany,
    // Over the limit, with several kTooMany connections already open. The peer is dropped.
    kFarTooMany,
    kTooOften,
  };

  // While a connection holds its pass, it counts towards its address's limit.
  struct Pass {
    Verdict verdict = Verdict::kAdmitted;
    // The address's message limit. Null for an address that is exempt.
    std::shared_ptr<RateLimit> messages;
    std::shared_ptr<void> excess;
  };

  explicit AddressLimiter(const AddressLimits& limits) : limits_(limits) {}

  Pass enter(const Peer& peer, std::int64_t now_us);
  std::size_t size() const { return entries_.size(); }

 private:
  // Passes share these pointers, so the use counts are the numbers of connections.
  struct Entry {
    RateLimit connects;
    std::shared_ptr<RateLimit> messages;
    std::shared_ptr<void> excess = std::make_shared<char>();
  };

  void remove_idle(std::int64_t now_us);

  AddressLimits limits_;
  // An ordered map, because an attacker could choose keys that collide in a hash table.
  std::map<std::array<unsigned char, 16>, Entry> entries_;
  std::int64_t next_sweep_us_ = 0;
};

}  // namespace townsfolk::net
