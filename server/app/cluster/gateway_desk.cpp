#include "server/app/cluster/gateway_desk.h"

#include "server/app/answers.h"
#include "server/cluster/requests/merging.h"
#include "server/net/system.h"
#include "server/sim/simulation.h"

namespace townsfolk::app {

GatewayDesk::GatewayDesk(cluster::Member& member, stream::Stream& stream,
                         const cluster::PlayerPublisher& players, const cluster::CellMerger& merger,
                         const cluster::ClusterStatus& cluster_status)
    : member_(member),
      stream_(stream),
      cluster_status_(cluster_status),
      outline_{member.world_summary.outline_cm, member.world_summary.ends_loop},
      router_(member.world_summary, players,
              {[this](auto district, auto asks) { send(district, std::move(asks)); },
               [this](std::uint64_t asker, v1::Answer given) { answer(asker, std::move(given)); },
               [&merger](proto::NpcId id) { return merger.district_of(id); }}),
      now_(member.membership.clock().tick_at(net::now_us())) {}

void GatewayDesk::take(const stream::RequestTicket& asker, const v1::Request& request) {
  if (request.has_outline()) {
    v1::Answer page;
    write_outline_page(outline_, request.outline().first_point(), *page.mutable_outline());
    stream_.answer(asker, std::move(page));
  } else if (request.has_status()) {
    stream_.answer(asker, status());
  } else if (request.has_reload()) {
    stream_.answer(asker, cluster::refusal_of(v1::REFUSAL_REASON_NOT_NOW,
                                              "a cluster does not reload while it runs: stop its "
                                              "servers, and start them with --change-world"));
  } else if (request.has_density() && density_) {
    stream_.answer(asker, *density_);
  } else {
    if (request.has_density()) density_askers_.push_back(asker);
    if (!request.has_density() || density_askers_.size() == 1)
      router_.take(asker.ticket, request, now_);
  }
}

void GatewayDesk::take(const proto::Order& order) {
  v1::Request request;
  *request.mutable_order() = *order.message;
  router_.take(order.ticket, std::move(request), now_);
}

// The slowest district sets the pace of the frames, so its times are the ones given.
v1::Answer GatewayDesk::status() const {
  v1::Answer answer;
  v1::Status& whole = *answer.mutable_status();
  whole.set_paused(cluster_status_.town_clock.paused);
  whole.set_speed(cluster_status_.town_clock.speed);
  whole.set_clients(stream_.client_count());
  whole.set_sent_bytes_per_second(sent_bytes_per_second_);
  for (const std::string_view name : sim::kPhaseNames)
    whole.add_phases()->set_name(std::string(name));
  for (const cluster::Heartbeat& heartbeat : cluster_status_.heartbeats) {
    whole.set_npcs(whole.npcs() + heartbeat.npcs);
    whole.set_npcs_indoors(whole.npcs_indoors() + heartbeat.indoors);
    whole.set_npcs_walking(whole.npcs_walking() + heartbeat.walking);
    for (int index = 0; index < whole.phases_size(); ++index) {
      v1::Status::Phase& phase = *whole.mutable_phases(index);
      phase.set_mean_ms(std::max(phase.mean_ms(), heartbeat.phase_ms[index]));
    }
  }
  return answer;
}

void GatewayDesk::send(cluster::DistrictId district, std::vector<cluster::ForwardedRequest> asks) {
  constexpr std::int64_t kTermUs =
      cluster::RequestRouter::kAnswerWithinTicks * cluster::Clock::kUsPerTick / 2;
  cluster::RequestBatch message{member_.number, cluster_status_.heartbeats[district].epoch,
                                member_.clock_us() + kTermUs};
  cluster::send_in_batches(std::move(asks), &cluster::ForwardedRequest::request, message.asks, [&] {
    member_.nats->publish(member_.subjects.of("ask", district), cluster::encode(message));
  });
}

void GatewayDesk::answer(std::uint64_t asker, v1::Answer given) {
  if (density_askers_.empty() || density_askers_.front().ticket != asker) {
    return stream_.answer({asker}, std::move(given));
  }
  for (const stream::RequestTicket& each : std::exchange(density_askers_, {}))
    stream_.answer(each, given);
  if (given.has_density()) density_ = std::move(given);
}

void GatewayDesk::advance(proto::Tick now) {
  now_ = now;
  router_.advance(member_.nats->is_connected() ? cluster_status_.sure : sim::DistrictSet(), now);
  stream_.send_answers();
  const proto::Tick ticks = now - second_began_at_;
  if (ticks < proto::kTicksPerSecond) return;
  const std::uint64_t sent = stream_.counters().bytes_sent;
  sent_bytes_per_second_ = static_cast<float>(sent - std::exchange(bytes_sent_before_, sent)) *
                           proto::kTicksPerSecond / static_cast<float>(ticks);
  second_began_at_ = now;
  density_.reset();
}

}  // namespace townsfolk::app
