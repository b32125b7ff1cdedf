#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/stream/session/client_state.h"

namespace townsfolk::stream {

// One connection's requests. It checks each one, carries it out or passes it on, and makes sure
// that each gets exactly one answer.
class Requests {
 public:
  Requests(ClientState& client, SharedState& shared);

  // `payload` is the message as it was received. Returns a Closing if too many are unanswered.
  std::optional<proto::Closing> receive(const v1::Request& request, std::string_view payload);
  // Serves the requests that have waited for the byte budget.
  void serve_waiting();
  // Returns true if no other answer was queued.
  bool queue_answer(std::string_view framed);
  // Moves the queued answers to SharedState::out.
  void write_answers();

 private:
  struct Waiting {
    std::shared_ptr<const v1::Request> request;
    std::size_t fingerprint;
  };

  bool has_budget();
  void serve(const v1::Request& request, std::size_t fingerprint);
  // Returns false if the id is new.
  bool serve_retry(std::uint32_t request_id, std::size_t fingerprint);
  void carry_out(const v1::Request& request, const RequestTicket& ticket, std::size_t fingerprint);
  Verdict give_order(const v1::Request& request, const RequestTicket& ticket,
                     std::size_t fingerprint);
  std::string frame_density_of_view(std::uint32_t request_id) const;
  bool is_in_range(proto::NpcId npc) const;
  // Passes a command that must survive a restart to Options::keep, which may refuse it.
  Verdict keep(const v1::Request& request, const RequestTicket& ticket,
               std::size_t fingerprint) const;
  void refuse(std::uint32_t request_id, const Refusal& refusal);

  ClientState& client_;
  SharedState& shared_;
  std::size_t unanswered_ = 0;
  // While there is no budget, requests wait here. A request is small, but its answer may be large.
  std::vector<Waiting> waiting_;
  std::string answers_;
  TickBucket player_orders_;
};

}  // namespace townsfolk::stream
