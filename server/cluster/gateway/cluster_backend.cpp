#include "server/cluster/gateway/cluster_backend.h"

#include <algorithm>
#include <utility>

#include "server/host/answers/answers.h"

namespace townsfolk::cluster {

ClusterBackend::ClusterBackend(Member& member, host::RequestHandler& handler,
                               const PlayerPublisher& players, const CellMerger& merger,
                               const ClusterStatus& status, const proto::Tick& now)
    : member_(member),
      handler_(handler),
      status_(status),
      now_(now),
      outline_{member.world_summary.outline_cm, member.world_summary.ends_loop},
      router_(
          member.world_summary, players,
          {[this](auto district, auto requests) { send(district, std::move(requests)); },
           [this](auto ticket, v1::Answer answer) { handler_.answer(ticket, std::move(answer)); },
           [&merger](proto::NpcId id) { return merger.district_of(id); }}) {}

void ClusterBackend::submit(std::uint64_t ticket, const v1::Request& request) {
  if (!request.has_reload()) return router_.take(ticket, request, now_);
  handler_.answer(ticket, host::refusal_of(v1::REFUSAL_REASON_NOT_NOW,
                                           "a cluster does not reload while it runs: stop its "
                                           "servers, and start them with --change-world"));
}

void ClusterBackend::submit(const proto::Order& order) {
  v1::Request request;
  *request.mutable_order() = *order.message;
  router_.take(order.ticket, std::move(request), now_);
}

// The frames wait for the slowest district, so each phase has the longest time of any district.
void ClusterBackend::write_status(v1::Status& status) const {
  status.set_paused(status_.town_clock.paused);
  status.set_speed(status_.town_clock.speed);
  for (const Heartbeat& heartbeat : status_.heartbeats) {
    status.set_npcs(status.npcs() + heartbeat.npcs);
    status.set_npcs_indoors(status.npcs_indoors() + heartbeat.indoors);
    status.set_npcs_walking(status.npcs_walking() + heartbeat.walking);
    for (int index = 0; index < status.phases_size(); ++index) {
      v1::Status::Phase& phase = *status.mutable_phases(index);
      phase.set_mean_ms(std::max(phase.mean_ms(), heartbeat.phase_ms[index]));
    }
  }
}

void ClusterBackend::send(DistrictId district, std::vector<ForwardedRequest> requests) {
  constexpr std::int64_t kValidForUs = RequestRouter::kAnswerWithinTicks * Clock::kUsPerTick / 2;
  RequestBatch batch{member_.number, status_.heartbeats[district].epoch,
                     member_.clock_us() + kValidForUs};
  send_in_batches(std::move(requests), &ForwardedRequest::request, batch.asks, [&] {
    member_.nats->publish(member_.subjects.of("ask", district), encode(batch));
  });
}

void ClusterBackend::advance() {
  router_.advance(member_.nats->is_connected() ? status_.sure : sim::DistrictSet(), now_);
}

}  // namespace townsfolk::cluster
