#include "server/app/cluster/gateway_desk.h"

#include "server/app/answers.h"
#include "server/cluster/merging.h"
#include "server/net/system.h"
#include "server/sim/simulation.h"

namespace townsfolk::app {

GatewayDesk::GatewayDesk(cluster::Member& member, stream::Stream& stream,
                         const cluster::PlayerPost& players, const cluster::Mosaic& mosaic,
                         const cluster::Standing& standing)
    : member_(member),
      stream_(stream),
      standing_(standing),
      outline_{member.atlas.outline_cm, member.atlas.ends_loop},
      switchboard_(
          member.atlas, players,
          {[this](auto district, auto asks) { send(district, std::move(asks)); },
           [this](std::uint64_t asker, v1::Answer given) { answer(asker, std::move(given)); },
           [&mosaic](proto::NpcId id) { return mosaic.district_of(id); }}),
      now_(member.roll.clock().tick_at(net::now_us())) {}

void GatewayDesk::take(const stream::Asker& asker, const v1::Request& request) {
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
      switchboard_.take(asker.ticket, request, now_);
  }
}

void GatewayDesk::take(const proto::Order& order) {
  v1::Request request;
  *request.mutable_order() = *order.message;
  switchboard_.take(order.ticket, std::move(request), now_);
}

// The slowest district sets the pace of the frames, so its times are the ones given.
v1::Answer GatewayDesk::status() const {
  v1::Answer answer;
  v1::Status& whole = *answer.mutable_status();
  whole.set_paused(standing_.tempo.paused);
  whole.set_speed(standing_.tempo.speed);
  whole.set_clients(stream_.client_count());
  whole.set_sent_bytes_per_second(sent_bytes_per_second_);
  for (const std::string_view name : sim::kPhaseNames)
    whole.add_phases()->set_name(std::string(name));
  for (const cluster::Pulse& pulse : standing_.pulses) {
    whole.set_npcs(whole.npcs() + pulse.npcs);
    whole.set_npcs_indoors(whole.npcs_indoors() + pulse.indoors);
    whole.set_npcs_walking(whole.npcs_walking() + pulse.walking);
    for (int index = 0; index < whole.phases_size(); ++index) {
      v1::Status::Phase& phase = *whole.mutable_phases(index);
      phase.set_mean_ms(std::max(phase.mean_ms(), pulse.phase_ms[index]));
    }
  }
  return answer;
}

void GatewayDesk::send(cluster::DistrictId district, std::vector<cluster::Ask> asks) {
  constexpr std::int64_t kTermUs =
      cluster::Switchboard::kAnswerWithinTicks * cluster::Clock::kUsPerTick / 2;
  cluster::Asks message{member_.number, standing_.pulses[district].epoch,
                        member_.clock_us() + kTermUs};
  cluster::send_in_runs(std::move(asks), &cluster::Ask::request, message.asks, [&] {
    member_.nats->publish(member_.subjects.of("ask", district), cluster::encode(message));
  });
}

void GatewayDesk::answer(std::uint64_t asker, v1::Answer given) {
  if (density_askers_.empty() || density_askers_.front().ticket != asker) {
    return stream_.answer({asker}, std::move(given));
  }
  for (const stream::Asker& each : std::exchange(density_askers_, {})) stream_.answer(each, given);
  if (given.has_density()) density_ = std::move(given);
}

void GatewayDesk::advance(proto::Tick now) {
  now_ = now;
  switchboard_.advance(member_.nats->is_connected() ? standing_.sure : sim::DistrictSet(), now);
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
