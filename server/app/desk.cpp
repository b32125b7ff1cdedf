#include "server/app/desk.h"

#include <fmt/core.h>

#include <numeric>
#include <optional>
#include <utility>

#include "proto/framing.h"
#include "server/app/answers.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::app {
namespace {

constexpr std::int64_t kDayMax = 1'000'000;
constexpr std::size_t kReloadErrorsListedMax = 20;

v1::Answer refuse(v1::RefusalReason reason, std::string_view detail) {
  v1::Answer answer;
  answer.mutable_refusal()->set_reason(reason);
  answer.mutable_refusal()->set_detail(wire_text(detail));
  return answer;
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

Reply reply_with(const stream::Asker& asker, const v1::Request& request, v1::Answer answer) {
  v1::ServerMessage message;
  answer.set_request_id(request.request_id());
  *message.mutable_answer() = std::move(answer);
  Reply reply{asker};
  proto::append_framed(message, reply.framed);
  return reply;
}

v1::Answer explain(const v1::ExplainRequest& request, const sim::Simulation& town) {
  const std::optional<world::NpcId> npc = town.find_npc(request.npc());
  if (!npc) {
    return refuse(v1::REFUSAL_REASON_NOT_FOUND,
                  fmt::format("no NPC has the name or id {}: give a name from the world file, or "
                              "an id below {}",
                              world::quote(request.npc()), town.world().npc_count()));
  }
  v1::Answer answer;
  write_explanation(town.explain(*npc), *answer.mutable_explanation());
  return answer;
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
  town.set_clock({day, static_cast<double>(time->seconds(town.simulation().world().clock.sun))});
  return done();
}

v1::Answer carry_out(const v1::Request& request, PacedTown& town) {
  if (request.has_explain()) return explain(request.explain(), town.simulation());
  if (request.has_set_pace()) return set_pace(request.set_pace(), town);
  if (request.has_step()) return step(request.step(), town);
  return set_clock(request.set_clock(), town);
}

}  // namespace

// What a second of the stream adds up to.
struct SecondsTally {
  int stream_ticks = 0;
  int town_ticks = 0;
  std::array<std::int64_t, sim::kPhaseNames.size()> phase_us{};
  std::uint64_t bytes_sent_before = 0;
};

struct Desk::State {
  // Nothing for a request that the town must answer.
  std::optional<v1::Answer> answer_here(const v1::Request& request, bool trusted) {
    v1::Answer answer;
    if (request.has_outline()) {
      write_outline_page(edition->outline, request.outline().first_point(),
                         *answer.mutable_outline());
    } else if (request.has_density()) {
      if (!density) write_density(edition->info, stream, density.emplace());
      *answer.mutable_density() = *density;
    } else if (request.kind_case() == v1::Request::KIND_NOT_SET) {
      return refuse(v1::REFUSAL_REASON_UNKNOWN_KIND, "this server does not know that request");
    } else if (!trusted) {
      return refuse(v1::REFUSAL_REASON_NOT_ALLOWED,
                    "inspecting and steering are for the server's own machine, through 127.0.0.1");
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
  std::function<void(TownRequest)> ask_town;
  v1::Status status;
  SecondsTally tally;
  // Counted at most once a second, however many ask.
  std::optional<v1::Density> density;
};

Desk::Desk(stream::Stream& stream, const Edition& edition, bool watching,
           std::function<void(TownRequest)> ask_town)
    : state_(new State{stream, &edition, std::move(ask_town)}) {
  state_->status.set_watching(watching);
  for (const std::string_view name : sim::kPhaseNames) {
    state_->status.add_phases()->set_name(std::string(name));
  }
}

Desk::~Desk() = default;

void Desk::take(const stream::Asker& asker, const v1::Request& request) {
  if (std::optional<v1::Answer> answer = state_->answer_here(request, asker.trusted)) {
    state_->stream.answer(asker, reply_with(asker, request, *std::move(answer)).framed);
    return;
  }
  state_->ask_town([asker, request](PacedTown& town) {
    return reply_with(asker, request, carry_out(request, town));
  });
}

void Desk::record(std::span<const TickReport> reports, Pace pace) {
  v1::Status& status = state_->status;
  SecondsTally& tally = state_->tally;
  status.set_paused(pace.paused);
  status.set_speed(pace.speed);
  for (const TickReport& report : reports) {
    if (report.idle) continue;
    ++tally.town_ticks;
    std::ranges::transform(tally.phase_us, report.phase_us, tally.phase_us.begin(), std::plus());
    const std::vector<std::uint32_t>& by_activity = report.counters.npcs_by_activity;
    status.set_npcs(std::accumulate(by_activity.begin(), by_activity.end(), 0U));
    status.set_npcs_indoors(report.counters.indoors);
    status.set_npcs_walking(report.counters.crowd.walking);
  }
  if (++tally.stream_ticks == proto::kTicksPerSecond) state_->end_second();
}

void Desk::note_reload(const Edition& edition) {
  state_->edition = &edition;
  state_->density.reset();
  state_->status.set_reloads(state_->status.reloads() + 1);
  note_failed_reload({});
}

void Desk::note_failed_reload(const ReloadErrors& errors) {
  v1::Status& status = state_->status;
  status.set_reload_error_count(errors.count);
  status.clear_reload_errors();
  const std::size_t listed = std::min(errors.lines.size(), kReloadErrorsListedMax);
  for (const std::string& line : std::span(errors.lines).first(listed)) {
    status.add_reload_errors(wire_text(line));
  }
}

}  // namespace townsfolk::app
