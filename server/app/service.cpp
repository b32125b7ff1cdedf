#include "server/app/service.h"

#include <fmt/core.h>

#include <utility>

#include "server/app/log.h"

namespace townsfolk::app {

Service::Service(const ServeOptions& options, Host host)
    : options_(options), host_(std::move(host)) {}

stream::Options Service::stream_options() {
  stream::Options options = host_.for_streams;
  options.give_command = [this](const proto::Command& command) { commands_.put(command); };
  options.on_close = [this](const proto::Closing& closing) {
    log_closing(closing, close_warnings_);
  };
  options.on_request = [this](const stream::RequestTicket& asker, const v1::Request& request) {
    desk_->take(asker, request);
  };
  options.keep = [this](const stream::RequestTicket& asker, const proto::CallerKey& caller,
                        proto::Receipt receipt) {
    return keeping_->expect(asker, caller, std::move(receipt));
  };
  options.player_speed_max_m_s = options_.player_speed_max_m_s;
  return options;
}

void Service::tick(Pacer::Start start) {
  const std::int64_t started_us = host_.now_us();
  Delivery delivery;
  for (const TownRequest& request : requests_.take_all()) {
    delivery.replies.push_back(request(*town_));
  }
  delivery.reloads = reloads_.take_all();
  for (ReloadOutcome& outcome : delivery.reloads) {
    if (outcome.edition) take_up(outcome);
  }
  std::vector<proto::Command> commands = commands_.take_all();
  detail_shedder_.add_command(town_->simulation().detail(), commands);
  delivery.reports = town_->advance(std::move(commands), truth_wanted_);
  delivery.reports.back().start = start;
  delivery.pace = town_->pace();
  delivery.strain =
      detail_shedder_.note_tick(host_.now_us() - started_us, town_->simulation().detail());
  keeping_->hold_answers(delivery.reports, delivery.replies);
  if (deliveries_.put(std::move(delivery))) host_.post([this] { deliver(); });
  keeping_->end_round(*town_);
}

void Service::take_up(ReloadOutcome& outcome) {
  const WorldPointer world = outcome.edition->world;
  try {
    keeping_->keep_copy(town_->simulation(), *world);
  } catch (const store::StoreError& error) {
    outcome = {nullptr, {{error.what()}, 1}, outcome.asked_through};
    log_refused_reload(outcome.errors);
    return reloader_->settle(nullptr);
  }
  town_->reload(world, std::exchange(outcome.recovered, {}));
  log_turnover();
  reloader_->settle(world);
}

absl::Status Service::finish(const std::function<void()>& all_answered) {
  if (store::SaveManager* save_manager = keeping_->save_manager()) save_manager->wait_for_journal();
  if (all_answered) all_answered();
  try {
    keeping_->finish(town_->simulation());
    return absl::OkStatus();
  } catch (const store::StoreError& error) {
    return absl::DataLossError(fmt::format(
        "the town was not saved, so the next start goes on from its last save and journal: {}",
        error.what()));
  }
}

// From here on, the network's thread.

// If it has fallen behind, it takes in every batch and makes frames only of the last.
void Service::deliver() {
  if (relaying_) metrics_.record_stream_pass(pass_us_);
  const std::int64_t started_us = host_.now_us();
  const std::vector<Delivery> deliveries = deliveries_.take_all();
  for (const Delivery& delivery : deliveries) take_in(delivery);
  const OverloadReport& overload =
      frame_shedder_.note_pass(pass_us_, deliveries.size(), deliveries.back().strain);
  metrics_.record_overload(overload);
  stream_->set_ticks_per_frame(overload.ticks_per_frame);
  const TickReport& last = deliveries.back().reports.back();
  stream_->send_frames(last.start.due_us, last.truth ? &*last.truth : nullptr);
  truth_wanted_ = stream_->wants_truth();
  pass_us_ = host_.now_us() - started_us;
  if (!std::exchange(relaying_, true)) host_.post([this] { relay(); });
}

// A piece at a time, so that commands are read and answered meanwhile.
void Service::relay() {
  const std::int64_t started_us = host_.now_us();
  relaying_ = stream_->relay_some();
  pass_us_ += host_.now_us() - started_us;
  if (relaying_) {
    host_.post([this] { relay(); });
  } else {
    metrics_.record_stream_pass(pass_us_);
  }
}

void Service::take_in(const Delivery& delivery) {
  for (const ReloadOutcome& outcome : delivery.reloads) {
    if (outcome.edition) {
      stream_->reload(std::move(outcome.edition->stream));
      edition_ = outcome.edition;
      log_info(fmt::format("reloaded {}", edition_->world->files.front().string()));
    }
    desk_->note_reload(outcome);
  }
  for (const TickReport& report : delivery.reports) {
    stream_->apply(report.changes);
    if (!report.idle) metrics_.record_tick(report);
    if (report.idle && report.has_counters) metrics_.record_town(report.counters);
    if (report.start.let_go_us > 0 && lateness_warnings_.allows()) {
      log_warning(fmt::format("the tick fell {} ms behind, and goes on from here",
                              report.start.let_go_us / 1000));
    }
  }
  stream_->set_calendar_speed(delivery.pace.town_ticks_per_tick());
  desk_->record(delivery.reports, delivery.pace);
  for (const Reply& reply : delivery.replies) stream_->answer(reply.asker, reply.framed);
}

void Service::send_kept(const std::vector<Reply>& replies) {
  for (const Reply& reply : replies) stream_->answer(reply.asker, reply.framed);
  stream_->send_answers();
}

std::string Service::metrics_text(const Security& security) const {
  return metrics_.text(edition_->info, *stream_, security, keeping_->measures());
}

}  // namespace townsfolk::app
