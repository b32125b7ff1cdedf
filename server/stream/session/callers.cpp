#include "server/stream/session/callers.h"

#include <utility>

#include "server/stream/limits.h"

namespace townsfolk::stream {
namespace {

Caller::Key key_of(std::uint64_t resume_key, const proto::Grant& grant) {
  return {resume_key, grant.role, grant.avatar, grant.subject};
}

}  // namespace

std::optional<ClientId> Callers::holder_of(std::uint64_t resume_key,
                                           const proto::Grant& grant) const {
  const auto found = by_key_.find(key_of(resume_key, grant));
  return found == by_key_.end() ? std::nullopt : found->second->client;
}

std::shared_ptr<Caller> Callers::arrive(ClientId client, std::uint64_t resume_key,
                                        const proto::Grant& grant) {
  const Caller::Key key = key_of(resume_key, grant);
  std::shared_ptr<Caller> caller;
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    caller = found->second;
    end_absence(*caller);
  } else {
    const RoleLimits& limits = limits_of(grant.role);
    caller = std::make_shared<Caller>(
        Caller{++last_caller_, key, RetryCache(limits.commands_kept, limits.answer_bytes_kept)});
    if (resume_key != 0) by_key_[key] = caller;
  }
  caller->client = client;
  ++caller->visit;
  return caller;
}

void Callers::leave(Caller& caller, proto::Tick now) {
  caller.client.reset();
  if (!by_key_.contains(caller.key)) return;
  Absent& absent = absent_like(caller);
  caller.left_at = now;
  caller.absence = absent.callers.insert(absent.callers.end(), &caller);
  caller.absent_bytes = caller.ledger.bytes() + std::get<std::string>(caller.key).size();
  absent.bytes += caller.absent_bytes;
}

void Callers::remember(const Caller::Key& key, const proto::Receipts& receipts, proto::Tick now) {
  const auto& [resume_key, role, avatar, subject] = key;
  const std::shared_ptr<Caller> caller =
      arrive(0, resume_key, {.role = role, .avatar = avatar, .subject = subject});
  if (receipts.forgotten_through) caller->ledger.forget_through(*receipts.forgotten_through);
  for (const proto::Receipt& receipt : receipts.latest) {
    if (caller->ledger.find(receipt.request_id) != nullptr) continue;
    caller->ledger.open(receipt.request_id, receipt.fingerprint, 0);
    caller->ledger.settle(receipt.request_id, receipt.answer);
  }
  leave(*caller, now);
}

void Callers::end_absence(Caller& caller) {
  Absent& absent = absent_like(caller);
  absent.callers.erase(caller.absence);
  absent.bytes -= caller.absent_bytes;
}

void Callers::forget_the_long_gone(proto::Tick now) {
  for (Absent& absent : absent_) {
    while (!absent.callers.empty()) {
      Caller& oldest = *absent.callers.front();
      if (now - oldest.left_at <= kResumeTicks && absent.bytes <= kAbsentLedgersBytesMax) break;
      end_absence(oldest);
      by_key_.erase(by_key_.find(oldest.key));
    }
  }
}

RequestTicket Callers::owe(const std::shared_ptr<Caller>& caller, std::uint32_t request_id,
                           std::optional<std::size_t> fingerprint) {
  const std::uint64_t ticket = ++last_ticket_;
  debts_[ticket] = {caller, caller->visit, request_id, fingerprint.has_value()};
  if (fingerprint) caller->ledger.open(request_id, *fingerprint, ticket);
  return {ticket};
}

bool Callers::redirect(std::uint64_t ticket, const Caller& caller) {
  return std::exchange(debts_.at(ticket).visit, caller.visit) != caller.visit;
}

std::optional<std::uint32_t> Callers::request_id_of(const RequestTicket& asker) const {
  const auto found = debts_.find(asker.ticket);
  return found == debts_.end() ? std::nullopt : std::optional(found->second.request_id);
}

std::optional<ClientId> Callers::settle(const RequestTicket& asker, std::string_view framed) {
  const auto entry = debts_.extract(asker.ticket);
  if (!entry) return std::nullopt;
  const Debt& debt = entry.mapped();
  const std::shared_ptr<Caller> caller = debt.caller.lock();
  if (!caller) return std::nullopt;
  if (debt.in_ledger) caller->ledger.settle(debt.request_id, framed);
  return caller->visit == debt.visit ? caller->client : std::nullopt;
}

}  // namespace townsfolk::stream
