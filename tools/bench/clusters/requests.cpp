#include "tools/bench/clusters/requests.h"

#include <fmt/core.h>

#include <stdexcept>

#include "tools/bench/clusters/cluster.h"

namespace townsfolk::bench {
namespace {

v1::Answer unless_refused(v1::Answer answer, const v1::Request& request) {
  if (!answer.has_refusal()) return answer;
  throw std::runtime_error(fmt::format(
      "a request of kind {}, order {}, was refused: {}", static_cast<int>(request.kind_case()),
      static_cast<int>(request.order().kind_case()), answer.refusal().detail()));
}

}  // namespace

v1::Answer ask(std::uint16_t port, const v1::Request& request) {
  return Commander(port).ask(request);
}

v1::Answer demand(std::uint16_t port, const v1::Request& request) {
  return unless_refused(ask(port, request), request);
}

v1::Answer insist(std::uint16_t port, const v1::Request& request) {
  v1::Answer answer;
  const auto answered_for_good = [&] {
    answer = ask(port, request);
    const v1::RefusalReason reason = answer.refusal().reason();
    return reason != v1::REFUSAL_REASON_NOT_NOW && reason != v1::REFUSAL_REASON_FORGOTTEN;
  };
  wait_until(answered_for_good, kClusterPatienceS);
  return unless_refused(std::move(answer), request);
}

v1::Request pause_request(bool paused) {
  v1::Request request;
  request.mutable_set_pace()->set_paused(paused);
  return request;
}

v1::Request speed_request(int speed) {
  v1::Request request;
  request.mutable_set_pace()->set_speed(speed);
  return request;
}

v1::Request hold_request(std::uint32_t npc_id) {
  v1::Request request;
  v1::HoldNpc& hold = *request.mutable_order()->mutable_hold_npc();
  hold.set_npc_id(npc_id);
  hold.set_lease_s(600);
  return request;
}

}  // namespace townsfolk::bench
