#include "server/app/desk.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <deque>
#include <numeric>
#include <optional>
#include <utility>

#include "server/app/answers.h"
#include "server/cluster/requests/merging.h"
#include "server/stream/density.h"
#include "server/stream/limits.h"
#include "server/stream/replies.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::app {
namespace {

constexpr std::int64_t kDayMax = 1'000'000;
constexpr std::size_t kReloadErrorsListedMax = 20;

v1::Answer refuse(v1::RefusalReason reason, std::string_view detail) {
  return cluster::refusal_of(reason, wire_text(detail));
}

v1::Answer out_of_range(std::string_view what, std::int64_t given, std::int64_t most) {
  return refuse(v1::REFUSAL_REASON_BAD_VALUE,
                fmt::format("{} is {}: give one from 1 to {}", what, given, most));
}

v1::Answer done() {
  v1::Answer answer;
  answer.mutable_done();
  return answer;
}

Reply reply_with(const stream::RequestTicket& asker, std::uint32_t request_id, v1::Answer answer) {
  return {asker, stream::frame_answer(request_id, std::move(answer))};
}

v1::Answer explain(const v1::ExplainRequest& request, const sim::Simulation& town) {
  v1::Answer answer;
  v1::Explanation& explanation = *answer.mutable_explanation();
  proto::NpcId creature = 0;
  if (const std::optional<proto::NpcId> npc = town.find_npc(request.npc())) {
    write_explanation(town.explain(*npc), explanation);
    town.explain_modules(*npc, explanation);
  } else if (absl::SimpleAtoi(request.npc(), &creature) &&
             town.explain_modules(creature, explanation)) {
    explanation.set_npc_id(creature);
    write_moment(town.now(), *explanation.mutable_now());
  } else {
    return refuse(v1::REFUSAL_REASON_NOT_FOUND,
                  fmt::format("no NPC has the name or id {}: give that of an NPC or a creature "
                              "that is living, and has not been removed",
                              world::quote(request.npc())));
  }
  shorten_to_fit(explanation);
  return answer;
}

v1::Answer take_census(const sim::Simulation& town) {
  v1::Answer answer;
  town.take_census(*answer.mutable_census());
  if (answer.ByteSizeLong() <= stream::kPayloadBytesMax) return answer;
  return refuse(v1::REFUSAL_REASON_NOT_NOW,
                "the census is too large for one message: read its counts from /metrics");
}

v1::Answer answer_reload(const ReloadErrors& errors) {
  if (errors.count == 0) return done();
  return refuse(v1::REFUSAL_REASON_BAD_VALUE,
                fmt::format("the town goes on as it was; mistake 1 of {}: {}", errors.count,
                            errors.lines.empty() ? "" : errors.lines.front()));
}

v1::Answer set_pace(const v1::SetPaceRequest& request, PacedTown& town) {
  const Pace pace{request.has_paused() ? request.paused() : town.pace().paused,
                  request.has_speed() ? request.speed() : town.pace().speed};
  if (pace.speed < 1 || pace.speed > kSpeedMax)
    return out_of_range("the speed", pace.speed, kSpeedMax);
  town.set_pace(pace);
  return done();
}

v1::Answer step(const v1::StepRequest& request, PacedTown& town) {
  if (request.ticks() < 1 || request.ticks() > kSpeedMax) {
    return out_of_range("the number of ticks", request.ticks(), kSpeedMax);
  }
  town.step(request.ticks());
  return done();
}

v1::Answer set_clock(const v1::SetClockRequest& request, PacedTown& town) {
  const auto time = schedule::parse_time_of_day(request.time_of_day());
  if (!time) {
    return refuse(v1::REFUSAL_REASON_BAD_VALUE,
                  fmt::format("{} is not a time of day: write it like {}",
                              world::quote(request.time_of_day()), schedule::kTimeOfDayExamples));
  }
  const std::int64_t day = request.has_day() ? request.day() : town.simulation().now().day();
  if (day < 1 || day > kDayMax) return out_of_range("the day", day, kDayMax);
  const schedule::Sun sun = town.simulation().world().clock.sun;
  town.set_clock({std::clamp<std::int64_t>(day + time->days_later(sun), 1, kDayMax),
                  static_cast<double>(time->seconds(sun))});
  return done();
}

}  // namespace

v1::Answer carry_out(const v1::Request& request, PacedTown& town) {
  if (request.has_explain()) return explain(request.explain(), town.simulation());
  if (request.has_census()) return take_census(town.simulation());
  if (request.has_set_pace()) return set_pace(request.set_pace(), town);
  if (request.has_step()) return step(request.step(), town);
  return set_clock(request.set_clock(), town);
}

// What a second of the stream adds up to.
struct SecondsTally {
  int stream_ticks = 0;
  int town_ticks = 0;
  std::array<std::int64_t, sim::kPhaseNames.size()> phase_us{};
  std::uint64_t bytes_sent_before = 0;
};

struct Desk::State {
  struct Reloading {
    // From Reloader::ask.
    std::uint64_t number;
    stream::RequestTicket asker;
    std::uint32_t request_id;
  };

  // Nothing for a request that the town must answer.
  std::optional<v1::Answer> answer_here(const v1::Request& request) {
    v1::Answer answer;
    if (request.has_outline()) {
      write_outline_page(edition->outline, request.outline().first_point(),
                         *answer.mutable_outline());
    } else if (request.has_density()) {
      const auto for_each_npc = [&](const auto& visit) { stream.for_each_npc(visit); };
      if (!density) stream::write_density(edition->info, for_each_npc, density.emplace());
      *answer.mutable_density() = *density;
    } else if (request.has_status()) {
      status.set_clients(stream.client_count());
      *answer.mutable_status() = status;
    } else {
      return std::nullopt;
    }
    return answer;
  }

  void end_second() {
    const std::uint64_t bytes_sent = stream.counters().bytes_sent;
    status.set_sent_bytes_per_second(static_cast<float>(bytes_sent - tally.bytes_sent_before));
    for (int phase = 0; phase < status.phases_size(); ++phase) {
      const float total_ms = static_cast<float>(tally.phase_us[phase]) / 1000;
      status.mutable_phases(phase)->set_mean_ms(total_ms / std::max(tally.town_ticks, 1));
    }
    tally = {.bytes_sent_before = bytes_sent};
    density.reset();
  }

  stream::Stream& stream;
  const Edition* edition;
  Calls calls;
  std::deque<Reloading> reloading;
  v1::Status status;
  SecondsTally tally;
  // Counted at most once a second, however many ask.
  std::optional<v1::Density> density;
};

Desk::Desk(stream::Stream& stream, const Edition& edition, bool watching, Calls calls)
    : state_(new State{stream, &edition, std::move(calls)}) {
  state_->status.set_watching(watching);
  for (const std::string_view name : sim::kPhaseNames) {
    state_->status.add_phases()->set_name(std::string(name));
  }
}

Desk::~Desk() = default;

void Desk::take(const stream::RequestTicket& asker, const v1::Request& request) {
  const std::uint32_t id = request.request_id();
  if (std::optional<v1::Answer> answer = state_->answer_here(request)) {
    state_->stream.answer(asker, reply_with(asker, id, *std::move(answer)).framed);
  } else if (request.has_reload()) {
    state_->reloading.push_back({state_->calls.ask_reload(), asker, id});
  } else {
    state_->calls.ask_town([asker, id, request](PacedTown& town) {
      return reply_with(asker, id, carry_out(request, town));
    });
  }
}

void Desk::record(std::span<const TickReport> reports, Pace pace) {
  v1::Status& status = state_->status;
  SecondsTally& tally = state_->tally;
  status.set_paused(pace.paused);
  status.set_speed(pace.speed);
  for (const TickReport& report : reports) {
    if (!report.has_counters) continue;
    tally.town_ticks += report.idle ? 0 : 1;
    std::ranges::transform(tally.phase_us, report.phase_us, tally.phase_us.begin(), std::plus());
    const std::vector<std::uint32_t>& by_activity = report.counters.npcs_by_activity;
    status.set_npcs(std::accumulate(by_activity.begin(), by_activity.end(), 0U));
    status.set_npcs_indoors(report.counters.indoors);
    status.set_npcs_walking(report.counters.crowd.walking);
  }
  if (++tally.stream_ticks == proto::kTicksPerSecond) state_->end_second();
}

void Desk::note_reload(const ReloadOutcome& outcome) {
  v1::Status& status = state_->status;
  const ReloadErrors& errors = outcome.errors;
  if (outcome.edition) {
    state_->edition = outcome.edition.get();
    state_->density.reset();
    status.set_reloads(status.reloads() + 1);
  }
  for (auto& waiting = state_->reloading;
       !waiting.empty() && waiting.front().number <= outcome.asked_through; waiting.pop_front()) {
    const State::Reloading& one = waiting.front();
    state_->stream.answer(one.asker,
                          reply_with(one.asker, one.request_id, answer_reload(errors)).framed);
  }
  status.set_reload_error_count(errors.count);
  status.clear_reload_errors();
  const std::size_t listed = std::min(errors.lines.size(), kReloadErrorsListedMax);
  for (const std::string& line : std::span(errors.lines).first(listed)) {
    status.add_reload_errors(wire_text(line));
  }
}

}  // namespace townsfolk::app
