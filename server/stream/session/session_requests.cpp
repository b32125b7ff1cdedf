// How a Session checks requests, and sees that each has one answer.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "proto/order_rules.h"
#include "server/stream/density.h"
#include "server/stream/permissions.h"
#include "server/stream/replies.h"
#include "server/stream/session/session.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::stream {
namespace {

// Saves hold it, so it must be the same in every run and every release.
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

// Avatars and views go with their connection, and a reload follows the files, as a restart does.
bool outlasts_a_restart(const v1::Request& request) {
  if (request.has_order()) return proto::find_order_rule(request.order())->is_command;
  return request.has_set_pace() || request.has_step() || request.has_set_clock();
}

}  // namespace

Session::Outcome Session::handle_request(const v1::Request& request, std::string_view payload) {
  const std::size_t unanswered_max = limits_of(grant_.role).unanswered_max;
  if (++unanswered_ > unanswered_max) {
    return proto::Closing{proto::CloseReason::kTooManyMessages,
                          fmt::format("have at most {} requests unanswered", unanswered_max)};
  }
  // A deed is judged by where the avatar has just moved to.
  relay_avatar();
  const std::size_t fingerprint = fingerprint_of(payload);
  if (waiting_.empty() && may_be_answered()) {
    serve(request, fingerprint);
    take_answers();
  } else {
    waiting_.push_back({std::make_shared<v1::Request>(request), fingerprint});
  }
  return std::nullopt;
}

// A director's answers are outside its budget, so that inspecting does not change its view.
bool Session::may_be_answered() { return is_director() || feed_.budget().left(shared_.tick()) > 0; }

void Session::take_answers() {
  if (!is_director()) feed_.budget().spend(std::ssize(answers_));
  shared_.out += std::exchange(answers_, {});
}

bool Session::add_answer(std::string_view framed) {
  --unanswered_;
  answers_ += framed;
  return answers_.size() == framed.size();
}

Session::Outcome Session::send_answers() {
  take_answers();
  return flush();
}

void Session::serve_waiting_requests() {
  while (!waiting_.empty() && may_be_answered()) {
    const Waiting next = std::move(waiting_.front());
    waiting_.erase(waiting_.begin());
    serve(*next.request, next.fingerprint);
    take_answers();
  }
}

void Session::refuse(std::uint32_t request_id, const Refusal& refusal) {
  add_answer(frame_answer(request_id, refusal));
}

void Session::serve(const v1::Request& request, std::size_t fingerprint) {
  ++shared_.counters.requests;
  const std::uint32_t id = request.request_id();
  const std::optional<Permission> permission = permission_for(request);
  if (!permission) {
    refuse(id, {Refusal::Reason::kUnknownKind, request.order().has_module()
                                                   ? proto::describe_unknown_order(request.order())
                                                   : "this server does not know that request"});
    return;
  }
  if (grant_.role < permission->least_role) {
    refuse(id, {Refusal::Reason::kNotAllowed,
                fmt::format("that is for a {}, and this connection is a {}: {}",
                            name_of(permission->least_role), name_of(grant_.role),
                            how_to_become(permission->least_role))});
    return;
  }
  const bool kept = permission->is_command && id != 0;
  if (kept && serve_retry(id, fingerprint)) return;
  carry_out(request,
            shared_.callers.owe(caller_, id, kept ? std::optional(fingerprint) : std::nullopt),
            fingerprint);
}

// False if the id is new.
bool Session::serve_retry(std::uint32_t request_id, std::size_t fingerprint) {
  const RetryCache::Entry* first = caller_->ledger.find(request_id);
  if (first == nullptr) {
    if (!caller_->ledger.may_have_forgotten(request_id)) return false;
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
      add_answer(first->answer);
    } else if (!shared_.callers.redirect(first->ticket, *caller_)) {
      --unanswered_;
    }
  }
  return true;
}

Verdict Session::keep(const v1::Request& request, const RequestTicket& asker,
                      std::size_t fingerprint) const {
  if (!shared_.options.keep || !outlasts_a_restart(request)) return std::nullopt;
  return shared_.options.keep(asker, caller_->key, {request.request_id(), fingerprint, {}});
}

void Session::carry_out(const v1::Request& request, const RequestTicket& asker,
                        std::size_t fingerprint) {
  const auto settle = [&](const std::string& answer) {
    shared_.callers.settle(asker, answer);
    add_answer(answer);
  };
  if (request.has_density() && grant_.role == proto::Role::kPlayer) {
    return settle(frame_density_of_view(request.request_id()));
  }
  Verdict verdict;
  if (request.has_order()) {
    verdict = give_order(request, asker, fingerprint);
    if (!verdict) return;
  } else if (request.has_place_avatars()) {
    stays_on_reload_ = true;
    verdict = shared_.avatars.place(request.place_avatars(), {caller_->id, grant_.view_range_max_m},
                                    shared_.scene->bounds(), shared_.tick());
  } else if (request.has_remove_avatars()) {
    verdict = shared_.avatars.remove(request.remove_avatars());
  } else if (request.has_set_views()) {
    if (!relayed_) relayed_ = std::make_unique<RelayedViews>(shared_, grant_.view_range_max_m);
    verdict = relayed_->set(request.set_views());
  } else if (request.has_renew()) {
    verdict = renew(request.renew().token());
  } else if (shared_.options.on_request) {
    stays_on_reload_ |= request.has_reload();
    verdict = keep(request, asker, fingerprint);
    if (!verdict) {
      shared_.options.on_request(asker, request);
      return;
    }
  } else {
    verdict = {Refusal::Reason::kUnknownKind, "this server does not serve that request"};
  }
  settle(frame_answer(request.request_id(), verdict));
}

std::string Session::frame_density_of_view(std::uint32_t request_id) const {
  Scene& scene = *shared_.scene;
  const auto for_each_npc = [&](const auto& visit) {
    for (const View::Seen& seen : feed_.view(scene).seen) {
      if (seen.slot == kNone || seen.npc == kNone) continue;
      visit(proto::position_at(scene.anchor(seen.slot), scene.tick()));
    }
  };
  v1::Answer answer;
  write_density(scene.world(), for_each_npc, *answer.mutable_density());
  return frame_answer(request_id, std::move(answer));
}

// It does not use the view's contents, which are a tick behind a Move that came with the request.
bool Session::is_in_range(proto::NpcId npc) const {
  Scene& scene = *shared_.scene;
  const View& view = feed_.view(scene);
  const Berth berth = scene.population().find(npc);
  if (berth == kNone || (!relay_.given() && !view.placed)) return false;
  const glm::vec3 gap = proto::position_at(scene.population().at(berth).anchor, scene.tick()) -
                        (relay_.given() ? relay_.given()->position : view.centre);
  return std::max(std::abs(gap.x), std::abs(gap.z)) <=
         grant_.view_range_max_m + proto::kViewMarginM;
}

Verdict Session::give_order(const v1::Request& request, const RequestTicket& asker,
                            std::size_t fingerprint) {
  const v1::Order& order = request.order();
  const auto message = std::make_shared<v1::Order>(order);
  const proto::OrderRule& rule = *proto::find_order_rule(order);
  const bool own = rule.fill_avatar == nullptr || rule.fill_avatar(*message, avatar_) == avatar_;
  if (!is_director()) {
    if (!own) {
      return Refusal{
          Refusal::Reason::kNotAllowed,
          fmt::format("a player acts only as its own avatar, {}: leave avatar_id 0", avatar_)};
    }
    if (deeds_.left(shared_.tick()) < kDeedCost) {
      return Refusal{
          Refusal::Reason::kNotNow,
          fmt::format("a player may interact or perform {} times a second: wait a moment",
                      kDeedsPerSecond)};
    }
    deeds_.spend(kDeedCost);
    // The town's own refusals would tell whether an NPC far away exists, or is indoors.
    if (const auto npc = rule.target_of(order).npc; npc && !is_in_range(*npc)) {
      return Refusal{Refusal::Reason::kNotNow,
                     "no NPC with that id is out of doors within this player's range: go to one "
                     "that is in view"};
    }
  }
  if (Verdict refusal = keep(request, asker, fingerprint)) return refusal;
  shared_.options.give_command(proto::Order{asker.ticket, message});
  return std::nullopt;
}

}  // namespace townsfolk::stream
