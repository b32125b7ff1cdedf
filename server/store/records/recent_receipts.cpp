#include "server/store/records/recent_receipts.h"

#include <utility>

namespace townsfolk::store {
namespace {

// The limits for one caller are the same as in a running server.

constexpr std::size_t kDirectorReceiptsMax = 16'384;
constexpr std::size_t kPlayerReceiptsMax = 64;
constexpr std::size_t kCallerBytesMax = 3'000'000;
// Above this total, players' receipts are forgotten at once. Directors' are forgotten above twice
// this.
constexpr std::size_t kTotalBytesMax = 32'000'000;

std::size_t bytes_in(const proto::Receipt& receipt) {
  return sizeof receipt + receipt.answer.size();
}

bool is_director(const proto::CallerKey& caller) {
  return std::get<proto::Role>(caller) == proto::Role::kDirector;
}

}  // namespace

void RecentReceipts::add(const Answered& answered) {
  Caller& kept = callers_[answered.caller];
  auto& [latest, forgotten_through] = kept.receipts;
  bytes_ -= kept.bytes;
  kept.added_at = now_;
  kept.bytes += bytes_in(latest.emplace_back(answered.receipt));
  const std::size_t most = is_director(answered.caller) ? kDirectorReceiptsMax : kPlayerReceiptsMax;
  while (latest.size() > most || kept.bytes > kCallerBytesMax) {
    const std::uint32_t id = latest.front().request_id;
    // Request ids wrap around.
    if (!forgotten_through || static_cast<std::int32_t>(id - *forgotten_through) > 0) {
      forgotten_through = id;
    }
    kept.bytes -= bytes_in(latest.front());
    latest.pop_front();
  }
  bytes_ += kept.bytes;
}

void RecentReceipts::age() {
  if (++now_ % proto::kTicksPerSecond != 0) return;
  std::erase_if(callers_, [this](const auto& one) {
    const auto& [caller, kept] = one;
    const bool goes = now_ - kept.added_at > kKeptTicks ||
                      bytes_ > kTotalBytesMax * (is_director(caller) ? 2 : 1);
    if (goes) bytes_ -= kept.bytes;
    return goes;
  });
}

std::map<proto::CallerKey, proto::Receipts> RecentReceipts::by_caller() const {
  std::map<proto::CallerKey, proto::Receipts> all;
  for (const auto& [caller, kept] : callers_) all[caller] = kept.receipts;
  return all;
}

bool RecentReceipts::restore(const proto::CallerKey& key, proto::Receipts receipts,
                             proto::Tick age_ticks) {
  std::size_t bytes = 0;
  for (const proto::Receipt& receipt : receipts.latest) bytes += bytes_in(receipt);
  if (!callers_.emplace(key, Caller{std::move(receipts), bytes, now_ - age_ticks}).second)
    return false;
  bytes_ += bytes;
  return true;
}

}  // namespace townsfolk::store
