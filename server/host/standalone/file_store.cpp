#include "server/host/standalone/file_store.h"

#include <utility>

#include "server/stream/replies.h"

namespace townsfolk::host {

FileStore::FileStore(const store::Options& options, const store::Log& log, SendAnswers send)
    : options_(options), log_(log), send_(std::move(send)) {
  if (!options.state_folder.empty()) saves_.emplace(options, log);
  if (!options.record_file.empty()) store::Recorder::check_file(options.record_file);
}

std::unique_ptr<sim::Simulation> FileStore::restore(const store::RestoreOptions& options) {
  std::unique_ptr<sim::Simulation> town = saves_ ? saves_->open(options) : nullptr;
  just_restored_ = town != nullptr;
  if (town) town->show_everyone();
  if (saves_) {
    copies_.emplace(saves_->folder(), saves_->metadata(), town ? town->current_tick() : 0, log_);
  } else {
    copies_.emplace(log_);
  }
  full_detail_npcs_max_ = options.simulation.full_detail_npcs_max;
  return town;
}

store::Rules FileStore::rules_of(const sim::Simulation& town) const {
  return {town.world().sources, full_detail_npcs_max_};
}

void FileStore::begin(const sim::Simulation& town) {
  const store::Rules rules = just_restored_ ? saves_->metadata().rules : rules_of(town);
  if (saves_) saves_->set_rules(rules);
  if (!options_.record_file.empty()) recorder_.emplace(options_, log_, rules, town);
}

std::optional<sim::Snapshot> FileStore::keep_copy(const sim::Simulation& town,
                                                  const world::World& next) {
  const store::SaveMetadata unsaved{.rules = rules_of(town)};
  return copies_->keep(town, saves_ ? saves_->metadata() : unsaved, next);
}

void FileStore::add(const store::Entry& entry) {
  if (recorder_) recorder_->add(entry);
  if (saves_) saves_->add(entry);
}

void FileStore::before_tick(const std::vector<proto::Command>& commands) {
  if (is_writing()) add(store::Tick{commands});
}

void FileStore::before_commands(const std::vector<proto::Command>& commands) {
  if (is_writing()) add(store::ApplyCommands{commands});
}

void FileStore::after_changes(const sim::Simulation& town, const proto::Changes& changes) {
  if (!is_writing()) return;
  store::Check check{town.current_tick()};
  if (!std::exchange(just_restored_, false)) check.changes_digest = store::digest_of(changes);
  if (recorder_) recorder_->check(check, town);
  if (saves_) saves_->add(check);
}

void FileStore::before_reload(const store::Rules& rules, std::vector<store::Recover>&& recovered) {
  for (store::Recover& entry : recovered) add(std::move(entry));
  add(store::Reload{rules});
}

void FileStore::before_showing_everyone() { add(store::ShowEveryone{}); }

stream::Verdict FileStore::expect(std::uint64_t ticket, proto::CallerKey caller,
                                  proto::Receipt receipt) {
  if (!saves_) return std::nullopt;
  if (!saves_->takes_commands()) {
    ++commands_not_kept_;
    return stream::Refusal{
        stream::Refusal::Reason::kNotNow,
        "the server's disk is full or failing, so this could not be kept and was "
        "not carried out: send it anew once there is room"};
  }
  const std::lock_guard lock(mutex_);
  expected_[ticket] = {std::move(caller), std::move(receipt)};
  return std::nullopt;
}

std::optional<store::Answered> FileStore::take_expected(std::uint64_t ticket) {
  const std::lock_guard lock(mutex_);
  auto found = expected_.extract(ticket);
  return found ? std::optional(std::move(found.mapped())) : std::nullopt;
}

void FileStore::commit(RoundOutput& output) {
  if (!saves_) return;
  for (Reply& reply : std::exchange(output.replies, {})) {
    std::optional<store::Answered> answered = take_expected(reply.ticket);
    if (!answered) {
      output.replies.push_back(std::move(reply));
      continue;
    }
    proto::Receipt& receipt = answered->receipt;
    receipt.answer = stream::frame_answer(receipt.request_id, std::move(reply.answer));
    held_.push_back({reply.ticket, receipt.request_id, receipt.answer});
    // A retry is recognised by its request id and its resume key, so a receipt needs both.
    if (receipt.request_id != 0 && std::get<0>(answered->caller) != 0) {
      saves_->add(*std::move(answered));
    }
  }
}

void FileStore::end_round(const sim::Simulation& town, Pace pace) {
  if (!saves_) return;
  if (pace != saves_->metadata().pace) saves_->add(pace);
  store::Journal::Done done;
  if (!held_.empty()) {
    done = [this, held = std::exchange(held_, {})](bool written) { release(held, written); };
  }
  saves_->end_round(town, std::move(done));
}

void FileStore::release(std::vector<HeldAnswer> held, bool written) {
  if (!written) {
    const stream::Refusal not_kept{
        stream::Refusal::Reason::kForgotten,
        "the server's disk failed before this was kept: any effect that it had is lost if the "
        "server restarts before its next save"};
    for (HeldAnswer& one : held) one.framed = stream::frame_answer(one.request_id, not_kept);
    commands_not_kept_ += held.size();
  }
  send_(std::move(held));
}

void FileStore::finish(const sim::Simulation& town) {
  if (recorder_) recorder_->finish(town);
  if (!saves_) return;
  saves_->save_now(town);
  log_.info("saved the town in " + options_.state_folder.string());
}

std::vector<sim::Metric> FileStore::measures() const {
  std::vector<sim::Metric> all;
  if (saves_) {
    saves_->measure(all);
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

}  // namespace townsfolk::host
