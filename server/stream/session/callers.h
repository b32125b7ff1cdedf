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

// Never used again.
using CallerId = std::uint64_t;

// Whoever is behind a connection. One with a resume key is the same caller when it comes back.
struct Caller {
  // The resume key is of no use to anyone whose token says something else.
  using Key = proto::CallerKey;

  CallerId id = 0;
  Key key;
  RetryCache ledger;
  // While it is connected.
  std::optional<ClientId> client;
  // Counts its connections.
  std::uint32_t visit = 0;
  proto::Tick left_at = 0;
  // While it is not: its place among the absent, and what it was counted as there.
  std::list<Caller*>::iterator absence;
  std::size_t absent_bytes = 0;
};

// The callers, present and lately gone, and the answers that they are owed.
class Callers {
 public:
  // The connection that a newcomer with this key would replace.
  std::optional<ClientId> holder_of(std::uint64_t resume_key, const proto::Grant& grant) const;
  // There must be no such holder.
  std::shared_ptr<Caller> arrive(ClientId client, std::uint64_t resume_key,
                                 const proto::Grant& grant);
  void leave(Caller& caller, proto::Tick now);
  // As one who has just left. Its key must be new.
  void remember(const Caller::Key& key, const proto::Receipts& receipts, proto::Tick now);
  void forget_the_long_gone(proto::Tick now);

  // A command has a fingerprint, and goes in the ledger.
  RequestTicket owe(const std::shared_ptr<Caller>& caller, std::uint32_t request_id,
                    std::optional<std::size_t> fingerprint);
  // Sends an answer that is still owed to the caller's present connection. False if it was going
  // there already.
  bool redirect(std::uint64_t ticket, const Caller& caller);
  std::optional<std::uint32_t> request_id_of(const RequestTicket& asker) const;
  // Gives the connection that is waiting for this answer, if any is.
  std::optional<ClientId> settle(const RequestTicket& asker, std::string_view framed);

 private:
  struct Debt {
    std::weak_ptr<Caller> caller;
    std::uint32_t visit = 0;
    std::uint32_t request_id = 0;
    bool in_ledger = false;
  };
  struct Absent {
    // The longest gone first.
    std::list<Caller*> callers;
    std::size_t bytes = 0;
  };

  // Directors have room of their own, so that no number of players can push one out.
  Absent& absent_like(const Caller& caller) {
    return absent_[std::get<proto::Role>(caller.key) == proto::Role::kDirector ? 1 : 0];
  }
  void end_absence(Caller& caller);

  absl::flat_hash_map<Caller::Key, std::shared_ptr<Caller>> by_key_;
  std::array<Absent, 2> absent_;
  absl::flat_hash_map<std::uint64_t, Debt> debts_;
  CallerId last_caller_ = 0;
  std::uint64_t last_ticket_ = 0;
};

}  // namespace townsfolk::stream
