#include "server/net/address/address_limits.h"

#include <arpa/inet.h>

#include <algorithm>

namespace townsfolk::net {
namespace {

constexpr std::int64_t kSweepPeriodUs = 5'000'000;
constexpr long kExcessToldMax = 4;
constexpr std::array<unsigned char, 12> kMappedPrefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

bool is_ipv4(const Peer& peer) {
  return std::equal(kMappedPrefix.begin(), kMappedPrefix.end(), peer.address.begin());
}

}  // namespace

bool Peer::is_loopback() const {
  if (is_ipv4(*this)) return address[kMappedPrefix.size()] == IN_LOOPBACKNET;
  return std::ranges::equal(address, in6addr_loopback.s6_addr);
}

std::string Peer::text() const {
  std::array<char, INET6_ADDRSTRLEN> written{};
  const bool ipv4 = is_ipv4(*this);
  inet_ntop(ipv4 ? AF_INET : AF_INET6, &address[ipv4 ? kMappedPrefix.size() : 0], written.data(),
            written.size());
  return written.data();
}

AddressLimiter::Pass AddressLimiter::enter(const Peer& peer, std::int64_t now_us) {
  if (peer.is_loopback() && !limits_.on_loopback) return {};
  remove_idle(now_us);
  auto network = peer.address;
  // One household or host is given a whole /64.
  if (!is_ipv4(peer)) std::fill(network.begin() + 8, network.end(), 0);
  auto found = entries_.find(network);
  if (found == entries_.end()) {
    Entry fresh{RateLimit(limits_.connects_per_s),
                std::make_shared<RateLimit>(limits_.messages_per_s)};
    found = entries_.emplace(network, std::move(fresh)).first;
  }
  Entry& entry = found->second;
  if (!entry.connects.allows(1, now_us)) return {Verdict::kTooOften};
  if (limits_.connections == 0 || entry.messages.use_count() <= limits_.connections) {
    return {Verdict::kAdmitted, entry.messages};
  }
  if (entry.excess.use_count() > kExcessToldMax) return {Verdict::kFarTooMany};
  return {Verdict::kTooMany, nullptr, entry.excess};
}

void AddressLimiter::remove_idle(std::int64_t now_us) {
  if (now_us < next_sweep_us_) return;
  next_sweep_us_ = now_us + kSweepPeriodUs;
  std::erase_if(entries_, [now_us](const auto& item) {
    const Entry& entry = item.second;
    return entry.messages.use_count() == 1 && entry.excess.use_count() == 1 &&
           entry.connects.is_full(now_us) && entry.messages->is_full(now_us);
  });
}

}  // namespace townsfolk::net
