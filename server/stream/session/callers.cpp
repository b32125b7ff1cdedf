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

std::shared_ptr<Caller> Callers::connect(ClientId client, std::uint64_t resume_key,
                                         const proto::Grant& grant) {
  const Caller::Key key = key_of(resume_key, grant);
  std::shared_ptr<Caller> caller;
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    caller = found->second;
    unlist(*caller);
  } else {
    const RoleLimits& limits = limits_of(grant.role);
    caller = std::make_shared<Caller>(
        Caller{++last_caller_, key, RetryCache(limits.commands_kept, limits.answer_bytes_kept)});
    if (resume_key != 0) by_key_[key] = caller;
  }
  caller->client = client;
  ++caller->connection_count;
  return caller;
}

void Callers::disconnect(Caller& caller, proto::Tick now) {
  caller.client.reset();
  if (!by_key_.contains(caller.key)) return;
  Disconnected& disconnected = disconnected_like(caller);
  caller.left_at = now;
  caller.list_position = disconnected.callers.insert(disconnected.callers.end(), &caller);
  caller.counted_bytes = caller.retries.bytes() + std::get<std::string>(caller.key).size();
  disconnected.bytes += caller.counted_bytes;
}

void Callers::remember(const Caller::Key& key, const proto::Receipts& receipts, proto::Tick now) {
  const auto& [resume_key, role, avatar, subject] = key;
  const std::shared_ptr<Caller> caller =
      connect(0, resume_key, {.role = role, .avatar = avatar, .subject = subject});
  if (receipts.forgotten_through) caller->retries.forget_through(*receipts.forgotten_through);
  for (const proto::Receipt& receipt : receipts.latest) {
    if (caller->retries.find(receipt.request_id) != nullptr) continue;
    caller->retries.open(receipt.request_id, receipt.fingerprint, 0);
    caller->retries.set_answer(receipt.request_id, receipt.answer);
  }
  disconnect(*caller, now);
}

void Callers::unlist(Caller& caller) {
  Disconnected& disconnected = disconnected_like(caller);
  disconnected.callers.erase(caller.list_position);
  disconnected.bytes -= caller.counted_bytes;
}

void Callers::expire_disconnected(proto::Tick now) {
  for (Disconnected& disconnected : disconnected_) {
    while (!disconnected.callers.empty()) {
      Caller& oldest = *disconnected.callers.front();
      if (now - oldest.left_at <= kResumeTicks && disconnected.bytes <= kDisconnectedRetryBytesMax)
        break;
      unlist(oldest);
      by_key_.erase(by_key_.find(oldest.key));
    }
  }
}

RequestTicket Callers::open_request(const std::shared_ptr<Caller>& caller, std::uint32_t request_id,
                                    std::optional<std::size_t> fingerprint) {
  const std::uint64_t ticket = ++last_ticket_;
  open_requests_[ticket] = {caller, caller->connection_count, request_id, fingerprint.has_value()};
  if (fingerprint) caller->retries.open(request_id, *fingerprint, ticket);
  return {ticket};
}

bool Callers::redirect(std::uint64_t ticket, const Caller& caller) {
  return std::exchange(open_requests_.at(ticket).connection_count, caller.connection_count) !=
         caller.connection_count;
}

std::optional<std::uint32_t> Callers::request_id_of(const RequestTicket& ticket) const {
  const auto found = open_requests_.find(ticket.ticket);
  return found == open_requests_.end() ? std::nullopt : std::optional(found->second.request_id);
}

std::optional<ClientId> Callers::finish_request(const RequestTicket& ticket,
                                                std::string_view framed) {
  const auto entry = open_requests_.extract(ticket.ticket);
  if (!entry) return std::nullopt;
  const OpenRequest& request = entry.mapped();
  const std::shared_ptr<Caller> caller = request.caller.lock();
  if (!caller) return std::nullopt;
  if (request.in_retry_cache) caller->retries.set_answer(request.request_id, framed);
  return caller->connection_count == request.connection_count ? caller->client : std::nullopt;
}

}  // namespace townsfolk::stream
