#include "server/store/journal/recent_receipts.h"

#include <utility>

namespace townsfolk::store {
namespace {

// As long, and as many, as a running server remembers.
constexpr proto::Tick kReceiptTicks = proto::Tick{300} * proto::kTicksPerSecond;
constexpr std::size_t kDirectorReceiptsMax = 16'384;
constexpr std::size_t kPlayerReceiptsMax = 64;
constexpr std::size_t kPageBytesMax = 3'000'000;
// Past this, players' are forgotten at once, and directors' past twice this.
constexpr std::size_t kBookBytesMax = 32'000'000;

std::size_t bytes_in(const proto::Receipt& receipt) {
  return sizeof receipt + receipt.answer.size();
}

bool is_director(const proto::CallerKey& caller) {
  return std::get<proto::Role>(caller) == proto::Role::kDirector;
}

}  // namespace

void RecentReceipts::add(const Answered& answered) {
  Page& page = pages_[answered.caller];
  auto& [latest, forgotten_through] = page.receipts;
  bytes_ -= page.bytes;
  page.added_at = now_;
  page.bytes += bytes_in(latest.emplace_back(answered.receipt));
  const std::size_t most = is_director(answered.caller) ? kDirectorReceiptsMax : kPlayerReceiptsMax;
  while (latest.size() > most || page.bytes > kPageBytesMax) {
    const std::uint32_t id = latest.front().request_id;
    // Ids wrap round.
    if (!forgotten_through || static_cast<std::int32_t>(id - *forgotten_through) > 0) {
      forgotten_through = id;
    }
    page.bytes -= bytes_in(latest.front());
    latest.pop_front();
  }
  bytes_ += page.bytes;
}

void RecentReceipts::age() {
  if (++now_ % proto::kTicksPerSecond != 0) return;
  std::erase_if(pages_, [this](const auto& one) {
    const auto& [caller, page] = one;
    const bool goes = now_ - page.added_at > kReceiptTicks ||
                      bytes_ > kBookBytesMax * (is_director(caller) ? 2 : 1);
    if (goes) bytes_ -= page.bytes;
    return goes;
  });
}

std::map<proto::CallerKey, proto::Receipts> RecentReceipts::by_caller() const {
  std::map<proto::CallerKey, proto::Receipts> all;
  for (const auto& [caller, page] : pages_) all[caller] = page.receipts;
  return all;
}

void RecentReceipts::serialize(StateStream& stream) {
  auto written = pages_.begin();
  for (std::size_t left = stream.item_count(pages_.size()); left > 0; --left) {
    proto::CallerKey caller = stream.reading() ? proto::CallerKey() : written->first;
    serialize_caller(caller, stream);
    stream.require(!pages_.contains(caller), "a caller");
    Page& page = stream.reading() ? pages_[caller] : written++->second;
    auto& [latest, forgotten_through] = page.receipts;
    proto::Tick age_ticks = now_ - page.added_at;
    stream.field_within(age_ticks, 0, 2 * kReceiptTicks, "a receipt's age");
    stream.fields(forgotten_through);
    const std::size_t count = stream.item_count(latest.size());
    for (std::size_t index = 0; index < count; ++index) {
      serialize_receipt(stream.reading() ? latest.emplace_back() : latest[index], stream);
      if (stream.reading()) page.bytes += bytes_in(latest.back());
    }
    if (!stream.reading()) continue;
    page.added_at = now_ - age_ticks;
    bytes_ += page.bytes;
  }
}

}  // namespace townsfolk::store
