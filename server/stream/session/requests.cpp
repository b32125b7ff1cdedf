#include "server/stream/session/requests.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "proto/order_rules.h"
#include "server/stream/density.h"
#include "server/stream/permissions.h"
#include "server/stream/replies.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::stream {
namespace {

// Saves hold fingerprints, so this hash must be the same in every run and every release.
std::size_t fingerprint_of(std::string_view payload) {
  std::uint64_t hash = payload.size();
  for (std::size_t at = 0; at < payload.size(); at += sizeof hash) {
    std::uint64_t word = 0;
    std::memcpy(&word, &payload[at], std::min(sizeof word, payload.size() - at));
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 32;
  }
  return hash;
}

// Avatars and views end with their connection. A restart reads the files again, as a reload does.
bool survives_restart(const v1::Request& request) {
  if (request.has_order()) return proto::find_order_rule(request.order())->is_command;
  return request.has_set_pace() || request.has_step() || request.has_set_clock();
}

}  // namespace

Requests::Requests(ClientState& client, SharedState& shared)
    : client_(client),
      shared_(shared),
      player_orders_(kPlayerOrdersPerSecond, kPlayerOrderBurst, shared.tick()) {}

std::optional<proto::Closing> Requests::receive(const v1::Request& request,
                                                std::string_view payload) {
  const std::size_t unanswered_max = limits_of(client_.grant().role).unanswered_max;
  if (++unanswered_ > unanswered_max) {
    return proto::Closing{proto::CloseReason::kTooManyMessages,
                          fmt::format("have at most {} requests unanswered", unanswered_max)};
  }
  const std::size_t fingerprint = fingerprint_of(payload);
  if (waiting_.empty() && has_budget()) {
    serve(request, fingerprint);
    write_answers();
  } else {
    waiting_.push_back({std::make_shared<v1::Request>(request), fingerprint});
  }
  return std::nullopt;
}

// A director's answers do not count against its budget, so that inspecting does not slow its view.
bool Requests::has_budget() {
  return client_.is_director() || client_.feed.budget().left(shared_.tick()) > 0;
}

void Requests::write_answers() {
  if (!client_.is_director()) client_.feed.budget().spend(std::ssize(answers_), shared_.tick());
  shared_.out += std::exchange(answers_, {});
}

bool Requests::queue_answer(std::string_view framed) {
  --unanswered_;
  answers_ += framed;
  return answers_.size() == framed.size();
}

void Requests::serve_waiting() {
  while (!waiting_.empty() && has_budget()) {
    const Waiting next = std::move(waiting_.front());
    waiting_.erase(waiting_.begin());
    serve(*next.request, next.fingerprint);
    write_answers();
  }
}

void Requests::refuse(std::uint32_t request_id, const Refusal& refusal) {
  queue_answer(frame_answer(request_id, refusal));
}

void Requests::serve(const v1::Request& request, std::size_t fingerprint) {
  ++shared_.counters.requests;
  const std::uint32_t id = request.request_id();
  const std::optional<Permission> permission = permission_for(request);
  if (!permission) {
    refuse(id, {Refusal::Reason::kUnknownKind, request.order().has_module()
                                                   ? proto::describe_unknown_order(request.order())
                                                   : "this server does not know that request"});
    return;
  }
  if (client_.grant().role < permission->least_role) {
    refuse(id, {Refusal::Reason::kNotAllowed,
                fmt::format("that is for a {}, and this connection is a {}: {}",
                            name_of(permission->least_role), name_of(client_.grant().role),
                            how_to_become(permission->least_role))});
    return;
  }
  const bool kept = permission->is_command && id != 0;
  if (kept && serve_retry(id, fingerprint)) return;
  carry_out(request,
            shared_.callers.open_request(client_.caller, id,
                                         kept ? std::optional(fingerprint) : std::nullopt),
            fingerprint);
}

bool Requests::serve_retry(std::uint32_t request_id, std::size_t fingerprint) {
  const RetryCache::Entry* first = client_.caller->retries.find(request_id);
  if (first == nullptr) {
    if (!client_.caller->retries.may_have_forgotten(request_id)) return false;
    refuse(request_id, {Refusal::Reason::kForgotten,
                        fmt::format("the id {} is older than the commands that are remembered: "
                                    "count ids upwards, and retry sooner",
                                    request_id)});
  } else if (first->fingerprint != fingerprint) {
    refuse(request_id, {Refusal::Reason::kBadValue,
                        fmt::format("another command had the id {}: give each its own, and send a "
                                    "retry unchanged",
                                    request_id)});
  } else {
    ++shared_.counters.retries;
    if (!first->answer.empty()) {
      queue_answer(first->answer);
    } else if (!shared_.callers.redirect(first->ticket, *client_.caller)) {
      --unanswered_;
    }
  }
  return true;
}

Verdict Requests::keep(const v1::Request& request, const RequestTicket& ticket,
                       std::size_t fingerprint) const {
  if (!shared_.options.keep || !survives_restart(request)) return std::nullopt;
  return shared_.options.keep(ticket, client_.caller->key, {request.request_id(), fingerprint, {}});
}

void Requests::carry_out(const v1::Request& request, const RequestTicket& ticket,
                         std::size_t fingerprint) {
  const auto finish = [&](const std::string& answer) {
    shared_.callers.finish_request(ticket, answer);
    queue_answer(answer);
  };
  if (request.has_density() && client_.grant().role == proto::Role::kPlayer) {
    return finish(frame_density_of_view(request.request_id()));
  }
  Verdict verdict;
  if (request.has_order()) {
    verdict = give_order(request, ticket, fingerprint);
    if (!verdict) return;
  } else if (request.has_place_avatars()) {
    client_.stays_on_reload = true;
    verdict = shared_.avatars.place(request.place_avatars(),
                                    {client_.caller->id, client_.grant().view_range_max_m},
                                    shared_.scene->bounds(), shared_.tick());
  } else if (request.has_remove_avatars()) {
    verdict = shared_.avatars.remove(request.remove_avatars());
  } else if (request.has_set_views()) {
    if (!client_.relayed)
      client_.relayed = std::make_unique<RelayedViews>(shared_, client_.grant().view_range_max_m);
    verdict = client_.relayed->set(request.set_views());
  } else if (request.has_renew()) {
    verdict = renew(client_.admission, shared_.options, request.renew().token(), client_.local,
                    client_.now_us);
  } else if (shared_.options.on_request) {
    client_.stays_on_reload |= request.has_reload();
    verdict = keep(request, ticket, fingerprint);
    if (!verdict) {
      shared_.options.on_request(ticket, request);
      return;
    }
  } else {
    verdict = {Refusal::Reason::kUnknownKind, "this server does not serve that request"};
  }
  finish(frame_answer(request.request_id(), verdict));
}

std::string Requests::frame_density_of_view(std::uint32_t request_id) const {
  Scene& scene = *shared_.scene;
  const auto for_each_npc = [&](const auto& visit) {
    const Visibility& visibility = scene.visibility();
    for (const TrackedIndex tracked : visibility.objects_in(client_.feed.view_id())) {
      if (visibility.object(tracked).kind != TrackedObject::Kind::kNpc) continue;
      visit(proto::position_at(visibility.anchor(tracked), scene.tick()));
    }
  };
  v1::Answer answer;
  write_density(scene.world(), for_each_npc, *answer.mutable_density());
  return frame_answer(request_id, std::move(answer));
}

// The view's contents are not used, because they are a tick behind a Move sent with the request.
bool Requests::is_in_range(proto::NpcId npc) const {
  Scene& scene = *shared_.scene;
  const View& view = client_.feed.view(scene);
  const ReplicaIndex index = scene.replicas().find(npc);
  if (index == kNone || (!client_.moves.given() && !view.placed)) return false;
  const glm::vec3 gap = proto::position_at(scene.replicas().at(index).anchor, scene.tick()) -
                        (client_.moves.given() ? client_.moves.given()->position : view.centre);
  return std::max(std::abs(gap.x), std::abs(gap.z)) <=
         client_.grant().view_range_max_m + proto::kViewMarginM;
}

Verdict Requests::give_order(const v1::Request& request, const RequestTicket& ticket,
                             std::size_t fingerprint) {
  const v1::Order& order = request.order();
  const auto message = std::make_shared<v1::Order>(order);
  const proto::OrderRule& rule = *proto::find_order_rule(order);
  const bool own =
      rule.fill_avatar == nullptr || rule.fill_avatar(*message, client_.avatar) == client_.avatar;
  if (!client_.is_director()) {
    if (!own) {
      return Refusal{Refusal::Reason::kNotAllowed,
                     fmt::format("a player acts only as its own avatar, {}: leave avatar_id 0",
                                 client_.avatar)};
    }
    if (!player_orders_.try_spend(1, shared_.tick())) {
      return Refusal{Refusal::Reason::kNotNow,
                     fmt::format("a player may give {} orders a second: wait a moment",
                                 kPlayerOrdersPerSecond)};
    }
    // The simulation's own refusals would reveal whether a distant NPC exists, or is indoors.
    if (const auto npc = rule.target_of(order).npc; npc && !is_in_range(*npc)) {
      return Refusal{Refusal::Reason::kNotNow,
                     "no NPC with that id is out of doors within this player's range: go to one "
                     "that is in view"};
    }
  }
  if (Verdict refusal = keep(request, ticket, fingerprint)) return refusal;
  shared_.options.give_command(proto::Order{ticket.ticket, message});
  return std::nullopt;
}

}  // namespace townsfolk::stream
