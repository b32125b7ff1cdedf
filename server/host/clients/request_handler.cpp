#include "server/host/clients/request_handler.h"

#include <string>
#include <utility>

#include "server/host/answers/answers.h"
#include "server/sim/simulation.h"

namespace townsfolk::host {

void RequestHandler::handle(std::uint64_t ticket, const v1::Request& request) {
  if (request.has_outline()) {
    answer(ticket, outline_page(town_.outline(), request.outline().first_point()));
  } else if (request.has_status()) {
    answer(ticket, status());
  } else if (!request.has_density()) {
    town_.submit(ticket, request);
  } else if (density_) {
    answer(ticket, *density_);
  } else {
    density_tickets_.push_back(ticket);
    if (density_tickets_.size() == 1) town_.submit(ticket, request);
  }
}

void RequestHandler::answer(std::uint64_t ticket, v1::Answer answer) {
  if (density_tickets_.empty() || density_tickets_.front() != ticket) {
    return stream_.answer({ticket}, std::move(answer));
  }
  for (const std::uint64_t each : std::exchange(density_tickets_, {})) {
    stream_.answer({each}, answer);
  }
  if (answer.has_density()) density_ = std::move(answer);
}

v1::Answer RequestHandler::status() const {
  v1::Answer answer;
  v1::Status& status = *answer.mutable_status();
  status.set_clients(stream_.client_count());
  status.set_sent_bytes_per_second(sent_bytes_per_second_);
  for (const std::string_view name : sim::kPhaseNames) {
    status.add_phases()->set_name(std::string(name));
  }
  town_.write_status(status);
  return answer;
}

bool RequestHandler::advance(proto::Tick now) {
  const proto::Tick ticks = now - second_began_at_;
  if (ticks < proto::kTicksPerSecond) return false;
  const std::uint64_t sent = stream_.counters().bytes_sent;
  sent_bytes_per_second_ = static_cast<float>(sent - std::exchange(bytes_sent_before_, sent)) *
                           proto::kTicksPerSecond / static_cast<float>(ticks);
  second_began_at_ = now;
  forget_density();
  return true;
}

}  // namespace townsfolk::host
