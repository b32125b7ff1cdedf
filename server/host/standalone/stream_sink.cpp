#include "server/host/standalone/stream_sink.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "server/host/answers/answers.h"
#include "server/stream/density.h"

namespace townsfolk::host {
namespace {

constexpr std::size_t kReloadErrorsListedMax = 20;

v1::Answer answer_reload(const ReloadResult& reload) {
  if (reload.error_count == 0) return done_answer();
  return refusal_of(
      v1::REFUSAL_REASON_BAD_VALUE,
      fmt::format("the town goes on as it was; mistake 1 of {}: {}", reload.error_count,
                  reload.errors.empty() ? "" : reload.errors.front()));
}

}  // namespace

stream::Options StreamSink::connect(stream::Options options) {
  options.give_command = [this](const proto::Command& command) { instance_->submit(command); };
  options.on_request = [this](const stream::RequestTicket& sender, const v1::Request& request) {
    requests_->handle(sender.ticket, request);
  };
  return options;
}

void StreamSink::open(Instance& instance, std::shared_ptr<LoadedWorld> loaded, RoundOutput first) {
  instance_ = &instance;
  loaded_ = std::move(loaded);
  stream_ = std::move(loaded_->stream);
  requests_.emplace(*stream_, static_cast<TownBackend&>(*this));
  frames_.emplace(host_, *stream_);
  reload_status_.set_watching(reloading_.watching);
  apply(first);
}

void StreamSink::publish(RoundOutput output) {
  const bool was_empty = deliveries_.put({std::exchange(pending_reloads_, {}), std::move(output)});
  if (was_empty) host_.environment().post([this] { deliver(); });
}

// If the network thread is behind, it applies every round and makes frames only for the last.
void StreamSink::deliver() {
  frames_->begin_pass();
  std::vector<Delivery> deliveries = deliveries_.take_all();
  for (Delivery& delivery : deliveries) {
    for (const ReloadResult& reload : delivery.reloads) apply(reload);
    apply(delivery.output);
  }
  const RoundOutput& last = deliveries.back().output;
  frames_->send(std::ssize(deliveries), last.due_us, last.truth ? &*last.truth : nullptr,
                last.truth_scope);
  const std::lock_guard lock(truth_mutex_);
  truth_wanted_ = stream_->wants_truth() ? std::optional(stream_->truth_scope()) : std::nullopt;
}

std::optional<proto::TruthScope> StreamSink::truth_wanted() const {
  const std::lock_guard lock(truth_mutex_);
  return truth_wanted_;
}

void StreamSink::apply(const ReloadResult& reload) {
  if (reload.loaded) {
    stream_->reload(std::move(reload.loaded->stream));
    loaded_ = reload.loaded;
    host_.environment().log.info(
        fmt::format("reloaded {}", loaded_->world->files.front().string()));
    requests_->forget_density();
    reload_status_.set_reloads(reload_status_.reloads() + 1);
  }
  while (!reload_requests_.empty() && reload_requests_.front().number <= reload.last_request) {
    requests_->answer(reload_requests_.front().ticket, answer_reload(reload));
    reload_requests_.pop_front();
  }
  reload_status_.set_reload_error_count(reload.error_count);
  reload_status_.clear_reload_errors();
  const std::size_t listed = std::min(reload.errors.size(), kReloadErrorsListedMax);
  for (const std::string& line : std::span(reload.errors).first(listed)) {
    reload_status_.add_reload_errors(wire_text(line));
  }
}

// The replies come first, because the stream sends them before its slow work on the views.
void StreamSink::apply(RoundOutput& output) {
  for (Reply& reply : output.replies) requests_->answer(reply.ticket, std::move(reply.answer));
  for (const proto::Changes& changes : output.changes) stream_->apply(changes);
  stream_->set_calendar_speed(ticks_per_round(output.pace));
  counters_ = output.counters;
  pace_ = output.pace;
  ticks_this_second_.insert(ticks_this_second_.end(), output.ticks.begin(), output.ticks.end());
  if (requests_->advance(output.changes.back().tick)) {
    ticks_last_second_ = std::exchange(ticks_this_second_, {});
  }
}

void StreamSink::write_status(v1::Status& status) const {
  status.MergeFrom(reload_status_);
  status.set_paused(pace_.paused);
  status.set_speed(pace_.speed);
  const std::vector<std::uint32_t>& by_activity = counters_->npcs_by_activity;
  status.set_npcs(std::accumulate(by_activity.begin(), by_activity.end(), 0U));
  status.set_npcs_indoors(counters_->indoors);
  status.set_npcs_walking(counters_->crowd.walking);
  const auto ticks = static_cast<float>(std::max<std::size_t>(ticks_last_second_.size(), 1));
  for (int phase = 0; phase < status.phases_size(); ++phase) {
    std::int64_t total_us = 0;
    for (const TickTimes& times : ticks_last_second_) total_us += times.phase_us[phase];
    status.mutable_phases(phase)->set_mean_ms(static_cast<float>(total_us) / 1000 / ticks);
  }
}

void StreamSink::submit(std::uint64_t ticket, const v1::Request& request) {
  if (request.has_density()) {
    v1::Answer answer;
    stream::write_density(
        loaded_->info, [this](const auto& visit) { stream_->for_each_npc(visit); },
        *answer.mutable_density());
    requests_->answer(ticket, std::move(answer));
  } else if (request.has_reload()) {
    reload_requests_.push_back({reloading_.request(), ticket});
  } else {
    instance_->submit(ticket, request);
  }
}

}  // namespace townsfolk::host
