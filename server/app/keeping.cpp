#include "server/app/keeping.h"

#include <utility>

#include "server/app/log.h"
#include "server/stream/replies.h"

namespace townsfolk::app {
namespace {

store::Log log_for_store() {
  return {[](std::string_view text) { log_info(text); },
          [](std::string_view text) { log_warning(text); }};
}

}  // namespace

Keeping::Keeping(const store::Options& options, Release release)
    : options_(options), release_(std::move(release)) {
  if (!options.state_folder.empty()) save_manager_.emplace(options, log_for_store());
  if (!options.record_file.empty()) store::Recorder::check_file(options.record_file);
}

std::unique_ptr<sim::Simulation> Keeping::restore(const store::RestoreOptions& options) {
  std::unique_ptr<sim::Simulation> town = save_manager_ ? save_manager_->open(options) : nullptr;
  showing_everyone_ = town != nullptr;
  if (town) town->show_everyone();
  if (save_manager_) {
    copies_.emplace(save_manager_->folder(), save_manager_->metadata(),
                    town ? town->current_tick() : 0, log_for_store());
  } else {
    copies_.emplace(log_for_store());
  }
  full_detail_npcs_max_ = options.simulation.full_detail_npcs_max;
  return town;
}

void Keeping::begin(const sim::Simulation& town, const sim::Options& options) {
  const store::Rules rules = showing_everyone_
                                 ? save_manager_->metadata().rules
                                 : store::Rules{town.world().sources, options.full_detail_npcs_max};
  if (save_manager_) save_manager_->set_rules(rules);
  if (!options_.record_file.empty()) recorder_.emplace(options_, log_for_store(), rules, town);
}

void Keeping::keep_copy(const sim::Simulation& town, const world::World& next) {
  const store::SaveMetadata unsaved{.rules = {town.world().sources, full_detail_npcs_max_}};
  copies_->keep(town, save_manager_ ? save_manager_->metadata() : unsaved, next);
}

void Keeping::will(const store::Entry& entry) {
  if (recorder_) recorder_->add(entry);
  if (save_manager_) save_manager_->add(entry);
}

void Keeping::did(const sim::Simulation& town, const proto::Changes& changes) {
  store::Check check{town.current_tick()};
  if (!std::exchange(showing_everyone_, false)) check.changes_digest = store::digest_of(changes);
  if (recorder_) recorder_->check(check, town);
  if (save_manager_) save_manager_->add(check);
}

stream::Verdict Keeping::expect(const stream::RequestTicket& asker, proto::CallerKey caller,
                                proto::Receipt receipt) {
  if (!save_manager_) return std::nullopt;
  if (!save_manager_->takes_commands()) {
    ++commands_not_kept_;
    return stream::Refusal{
        stream::Refusal::Reason::kNotNow,
        "the server's disk is full or failing, so this could not be kept and was "
        "not carried out: send it anew once there is room"};
  }
  const std::lock_guard lock(mutex_);
  expected_[asker.ticket] = {std::move(caller), std::move(receipt)};
  return std::nullopt;
}

std::optional<store::Answered> Keeping::take_expected(std::uint64_t ticket) {
  const std::lock_guard lock(mutex_);
  auto found = expected_.extract(ticket);
  return found ? std::optional(std::move(found.mapped())) : std::nullopt;
}

void Keeping::hold(std::uint64_t ticket, store::Answered answered) {
  const std::uint32_t request_id = answered.receipt.request_id;
  held_.push_back({{{ticket}, answered.receipt.answer}, request_id});
  // Without an id and a resume key, nothing is ever taken for its retry.
  if (request_id != 0 && std::get<0>(answered.caller) != 0) save_manager_->add(std::move(answered));
}

void Keeping::hold_answers(std::vector<TickReport>& reports, std::vector<Reply>& replies) {
  if (!save_manager_) return;
  for (Reply& reply : std::exchange(replies, {})) {
    if (std::optional<store::Answered> answered = take_expected(reply.asker.ticket)) {
      answered->receipt.answer = std::move(reply.framed);
      hold(reply.asker.ticket, *std::move(answered));
    } else {
      replies.push_back(std::move(reply));
    }
  }
  for (TickReport& report : reports) {
    work_us_ += report.duration_us;
    for (proto::Outcome& outcome : std::exchange(report.changes.outcomes, {})) {
      if (std::optional<store::Answered> answered = take_expected(outcome.ticket)) {
        answered->receipt.answer = stream::frame_answer(answered->receipt.request_id, outcome);
        hold(outcome.ticket, *std::move(answered));
      } else {
        report.changes.outcomes.push_back(std::move(outcome));
      }
    }
  }
}

void Keeping::end_round(const PacedTown& town) {
  if (!save_manager_) return;
  const store::Pace pace{town.pace().paused, town.pace().speed};
  if (pace != save_manager_->metadata().pace) save_manager_->add(pace);
  store::Journal::Done done;
  if (!held_.empty()) {
    done = [this, held = std::exchange(held_, {})](bool kept) { release(held, kept); };
  }
  save_manager_->end_round(town.simulation(), std::exchange(work_us_, 0), std::move(done));
}

void Keeping::release(const std::vector<Held>& held, bool kept) {
  const stream::Refusal not_kept{
      stream::Refusal::Reason::kForgotten,
      "the server's disk failed before this was kept: any effect that it had is lost if the server "
      "restarts before its next save"};
  std::vector<Reply> replies;
  replies.reserve(held.size());
  for (const auto& [reply, request_id] : held) {
    replies.push_back(kept ? reply
                           : Reply{reply.asker, stream::frame_answer(request_id, not_kept)});
  }
  if (!kept) commands_not_kept_ += held.size();
  release_(std::move(replies));
}

void Keeping::finish(const sim::Simulation& town) {
  if (recorder_) recorder_->finish(town);
  if (!save_manager_) return;
  save_manager_->save_now(town);
  log_info("saved the town in " + options_.state_folder.string());
}

std::vector<sim::Metric> Keeping::measures() const {
  std::vector<sim::Metric> all;
  if (save_manager_) {
    save_manager_->measure(all);
    all.push_back({"commands_not_kept_total", "Commands that failed as they could not be kept",
                   sim::Metric::Kind::kCounter, static_cast<double>(commands_not_kept_)});
  }
  all.push_back({"change_copies", "Copies of the town that are kept from before changes of world",
                 sim::Metric::Kind::kGauge, static_cast<double>(copies_->count())});
  if (recorder_) {
    all.push_back({"recording", "0 once the recording has been broken off",
                   sim::Metric::Kind::kGauge, recorder_->working() ? 1.0 : 0.0});
  }
  return all;
}

}  // namespace townsfolk::app
