#include "server/host/instance/simulation_requests.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "server/host/answers/answers.h"
#include "server/stream/limits.h"

namespace townsfolk::host {
namespace {

using world::kDayMax;

std::string out_of_range_text(std::string_view what, std::int64_t given, std::int64_t most) {
  return fmt::format("{} is {}: give one from 1 to {}", what, given, most);
}

v1::Answer out_of_range(std::string_view what, std::int64_t given, std::int64_t most) {
  return refusal_of(v1::REFUSAL_REASON_BAD_VALUE, out_of_range_text(what, given, most));
}

v1::Answer explain(const v1::ExplainRequest& request, const sim::Simulation& town) {
  std::optional<proto::NpcId> id = town.find_npc(request.npc());
  if (proto::NpcId creature = 0; !id && absl::SimpleAtoi(request.npc(), &creature)) id = creature;
  std::optional<v1::Explanation> explanation = id ? explain_entity(*id, town) : std::nullopt;
  if (!explanation) {
    return refusal_of(v1::REFUSAL_REASON_NOT_FOUND,
                      fmt::format("no NPC has the name or id {}: give that of an NPC or a creature "
                                  "that is living, and has not been removed",
                                  world::quote(request.npc())));
  }
  v1::Answer answer;
  *answer.mutable_explanation() = *std::move(explanation);
  return answer;
}

v1::Answer take_census(const sim::Simulation& town) {
  v1::Answer answer;
  town.take_census(*answer.mutable_census());
  if (answer.ByteSizeLong() <= stream::kPayloadBytesMax) return answer;
  return refusal_of(v1::REFUSAL_REASON_NOT_NOW,
                    "the census is too large for one message: read its counts from /metrics");
}

v1::Answer set_pace(const v1::SetPaceRequest& request, PacedSimulation& town) {
  const Pace pace{request.has_paused() ? request.paused() : town.pace().paused,
                  request.has_speed() ? request.speed() : town.pace().speed};
  if (pace.speed < 1 || pace.speed > kSpeedMax)
    return out_of_range("the speed", pace.speed, kSpeedMax);
  town.set_pace(pace);
  return done_answer();
}

v1::Answer step(const v1::StepRequest& request, PacedSimulation& town) {
  if (request.ticks() < 1 || request.ticks() > kSpeedMax) {
    return out_of_range("the number of ticks", request.ticks(), kSpeedMax);
  }
  town.step(request.ticks());
  return done_answer();
}

v1::Answer set_clock(const v1::SetClockRequest& request, PacedSimulation& town) {
  const sim::Simulation& simulation = town.simulation();
  const absl::StatusOr<proto::GameTime> time =
      time_asked_for(request, simulation.now().day(), simulation.world().clock.sun);
  if (!time.ok()) {
    return refusal_of(v1::REFUSAL_REASON_BAD_VALUE, std::string(time.status().message()));
  }
  town.set_clock(*time);
  return done_answer();
}

}  // namespace

std::optional<v1::Explanation> explain_entity(proto::NpcId id, const sim::Simulation& town) {
  v1::Explanation explanation;
  if (town.state_of(id)) {
    write_explanation(town.explain(id), explanation);
    town.explain_modules(id, explanation);
  } else if (town.explain_modules(id, explanation)) {
    explanation.set_npc_id(id);
    write_moment(town.now(), *explanation.mutable_now());
  } else {
    return std::nullopt;
  }
  shorten_to_fit(explanation);
  return explanation;
}

absl::StatusOr<proto::GameTime> time_asked_for(const v1::SetClockRequest& request,
                                               std::int64_t today, schedule::Sun sun) {
  const auto time = schedule::parse_time_of_day(request.time_of_day());
  if (!time) {
    return absl::InvalidArgumentError(fmt::format("{} is not a time of day: write it like {}",
                                                  world::quote(request.time_of_day()),
                                                  schedule::kTimeOfDayExamples));
  }
  const std::int64_t day = request.has_day() ? request.day() : today;
  if (day < 1 || day > kDayMax) {
    return absl::InvalidArgumentError(out_of_range_text("the day", day, kDayMax));
  }
  return proto::GameTime{std::clamp<std::int64_t>(day + time->days_later(sun), 1, kDayMax),
                         static_cast<double>(time->seconds(sun))};
}

v1::Answer answer_request(const v1::Request& request, PacedSimulation& town) {
  if (request.has_explain()) return explain(request.explain(), town.simulation());
  if (request.has_census()) return take_census(town.simulation());
  if (request.has_set_pace()) return set_pace(request.set_pace(), town);
  if (request.has_step()) return step(request.step(), town);
  return set_clock(request.set_clock(), town);
}

}  // namespace townsfolk::host
