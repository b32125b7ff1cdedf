#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "proto/receipt.h"
#include "server/stream/link.h"
#include "server/stream/request_ticket.h"
#include "server/stream/session/retry_cache.h"

namespace townsfolk::stream {

// Caller ids are never reused.
using CallerId = std::uint64_t;

// The client behind a connection. A client with a resume key is the same caller when it reconnects.
struct Caller {
  // The key includes the grant, so a resume key is useless with a different token.
  using Key = proto::CallerKey;

  CallerId id = 0;
  Key key;
  RetryCache retries;
  // Set while the caller is connected.
  std::optional<ClientId> client;
  std::uint32_t connection_count = 0;
  proto::Tick left_at = 0;
  // While the caller is disconnected: its position in Disconnected::callers.
  std::list<Caller*>::iterator list_position;
  // While the caller is disconnected: its share of Disconnected::bytes.
  std::size_t counted_bytes = 0;
};

// The callers that are connected or recently disconnected, and their unanswered requests.
class Callers {
 public:
  // The connection that a new one with this key would replace.
  std::optional<ClientId> holder_of(std::uint64_t resume_key, const proto::Grant& grant) const;
  // holder_of() must find no connection for this key.
  std::shared_ptr<Caller> connect(ClientId client, std::uint64_t resume_key,
                                  const proto::Grant& grant);
  void disconnect(Caller& caller, proto::Tick now);
  // Adds a caller as if it had just disconnected. Its key must be new.
  void remember(const Caller::Key& key, const proto::Receipts& receipts, proto::Tick now);
  void expire_disconnected(proto::Tick now);

  // Pass a fingerprint for a command, which then goes into the caller's retry cache.
  RequestTicket open_request(const std::shared_ptr<Caller>& caller, std::uint32_t request_id,
                             std::optional<std::size_t> fingerprint);
  // Makes an open request's answer go to the caller's present connection. Returns false if it was
  // going there already.
  bool redirect(std::uint64_t ticket, const Caller& caller);
  std::optional<std::uint32_t> request_id_of(const RequestTicket& ticket) const;
  // Records the answer, and returns the connection that waits for it, if there is one.
  std::optional<ClientId> finish_request(const RequestTicket& ticket, std::string_view framed);

 private:
  struct OpenRequest {
    std::weak_ptr<Caller> caller;
    std::uint32_t connection_count = 0;
    std::uint32_t request_id = 0;
    bool in_retry_cache = false;
  };
  struct Disconnected {
    // In the order in which they disconnected.
    std::list<Caller*> callers;
    std::size_t bytes = 0;
  };

  // Directors have their own list, so that players can never evict a director.
  Disconnected& disconnected_like(const Caller& caller) {
    return disconnected_[std::get<proto::Role>(caller.key) == proto::Role::kDirector ? 1 : 0];
  }
  void unlist(Caller& caller);

  absl::flat_hash_map<Caller::Key, std::shared_ptr<Caller>> by_key_;
  std::array<Disconnected, 2> disconnected_;
  absl::flat_hash_map<std::uint64_t, OpenRequest> open_requests_;
  CallerId last_caller_ = 0;
  std::uint64_t last_ticket_ = 0;
};

}  // namespace townsfolk::stream
