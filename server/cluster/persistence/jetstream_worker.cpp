#include "server/cluster/persistence/jetstream_worker.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "server/cluster/transport/field_mapping.h"
#include "server/net/transport/system.h"

namespace townsfolk::cluster {
namespace {

constexpr int kRenewalsPerTerm = 5;
constexpr std::int64_t kRenewEveryMaxUs = 1'000'000;
// A sender notifies the receiver of each log entry. This poll covers a lost notification.
constexpr std::int64_t kFetchEveryUs = 500'000;
constexpr std::chrono::milliseconds kIdleWait{50};
constexpr std::int64_t kHungUs = 30'000'000;
constexpr std::size_t kArrivalsHeldMax = 256;

void require_known_world(std::uint64_t generation, const ClusterConfig& config) {
  if (generation <= config.generation) return;
  throw ClusterError(
      "the cluster's world has been changed: start this server with the new one, "
      "and with --change-world");
}

LogEntry log_entry_of(const Archive::Entry& entry, const ClusterConfig& config) {
  auto log_entry =
      decode_or_refuse<LogEntry>(fmt::format("log, at {},", entry.sequence), entry.bytes);
  require_known_world(log_entry.generation, config);
  log_entry.sequence = entry.sequence;
  return log_entry;
}

}  // namespace

void map_fields(JetStreamWorker::StoredDistrict& value, pb::StoredDistrict& message,
                Mapping mapping) {
  TOWNSFOLK_MAP(checkpoint, generation, log_entries);
}

JetStreamWorker::JetStreamWorker(Member& member, DistrictId district, LeaseEntry claimed,
                                 std::int64_t claimed_at_us)
    : member_(member),
      district_(district),
      lease_(std::move(claimed.lease)),
      lease_subject_(member.archive, Archive::Stream::kLease, member.subjects.of("lease", district),
                     claimed.sequence),
      report_{.renewed_at_us = claimed_at_us, .checkpointed_at_us = claimed_at_us},
      town_clock_(lease_.town_clock),
      next_id_(lease_.next_id) {
  for (DistrictId to = 0; to < member.world_summary.layout().count(); ++to) {
    logs_.emplace_back(member.archive, Archive::Stream::kLog,
                       member.subjects.of("log", district, to));
  }
  notifications_ =
      member.nats->subscribe(member.subjects.of("bell", district), [this](std::string_view) {
        const std::lock_guard lock(mutex_);
        notified_ = has_work_ = true;
        woken_.notify_one();
      });
  thread_ = std::thread([this] { run(); });
}

JetStreamWorker::~JetStreamWorker() {
  stopping_ = true;
  woken_.notify_one();
  thread_.join();
}

std::optional<JetStreamWorker::StoredDistrict> JetStreamWorker::take_stored_district() {
  const std::lock_guard lock(mutex_);
  return std::exchange(stored_district_, std::nullopt);
}

std::vector<LogEntry> JetStreamWorker::take_arrivals() {
  const std::lock_guard lock(mutex_);
  if (!arrivals_.empty()) taken_through_ = arrivals_.back().sequence;
  std::erase_if(arrivals_, [&](const LogEntry& log_entry) { return log_entry.from == district_; });
  return std::exchange(arrivals_, {});
}

JetStreamWorker::Report JetStreamWorker::report() const {
  const std::lock_guard lock(mutex_);
  Report report = report_;
  if (!log_entries_given_at_us_.empty())
    report.lag_us = net::now_us() - log_entries_given_at_us_.front();
  return report;
}

void JetStreamWorker::note_progress(const TownClock& town_clock, proto::NpcId next_id) {
  const std::lock_guard lock(mutex_);
  town_clock_ = town_clock;
  next_id_ = next_id;
  progress_at_us_ = net::now_us();
}

void JetStreamWorker::enqueue(Job job) {
  const std::lock_guard lock(mutex_);
  if (const auto* log_entry = std::get_if<LogEntry>(&job)) {
    report_.waiting += log_entry->travellers.size();
    log_entries_given_at_us_.push_back(net::now_us());
  } else if (auto* upload = std::get_if<Upload>(&job)) {
    upload->mark.received_through = taken_through_;
    report_.checkpointing = true;
  }
  jobs_.push_back(std::move(job));
  has_work_ = true;
  woken_.notify_one();
}

void JetStreamWorker::send(LogEntry log_entry) { enqueue(std::move(log_entry)); }
void JetStreamWorker::renew() { enqueue(Renewal{}); }
void JetStreamWorker::then(std::function<void()> work) { enqueue(std::move(work)); }
void JetStreamWorker::release() { enqueue(Release{}); }

// The empty log entry marks the checkpoint's place in the log.
void JetStreamWorker::store_checkpoint(std::future<std::string> bytes) {
  enqueue(LogEntry{.from = district_, .to = district_});
  enqueue(Upload{std::move(bytes)});
}

// The functions below run on the worker's thread.

void JetStreamWorker::run() {
  while (!stopping_) {
    bool busy = false;
    std::string trouble;
    try {
      busy = take_turn();
    } catch (const Unavailable& failure) {
      trouble = failure.what();
      std::this_thread::sleep_for(kIdleWait);
    } catch (const Fenced& cause) {
      const std::lock_guard lock(mutex_);
      report_.fenced_because = cause.what();
      report_.fenced = true;
    } catch (const ClusterError& failure) {
      const std::lock_guard lock(mutex_);
      report_.fatal = failure.what();
    }
    std::unique_lock lock(mutex_);
    if (report_.fenced || report_.released || !report_.fatal.empty()) return;
    report_.trouble = std::move(trouble);
    if (!busy) woken_.wait_for(lock, kIdleWait, [this] { return has_work_ || stopping_; });
    has_work_ = false;
  }
}

bool JetStreamWorker::take_turn() {
  check_for_lost_writes();
  renew_if_due();
  if (!taken_over_) take_over();
  const bool more_jobs = do_next_job();
  if (lease_.term_ms == 0) return true;
  const bool more_log_entries = fetch_some();
  const bool more_parts = upload_some();
  if (purge_due_ && !checkpoint_unconfirmed_) plan_purges();
  const bool more_purges = purge_some();
  return more_jobs || more_log_entries || more_parts || more_purges;
}

// After a power cut, NATS may have lost writes that it had confirmed. The district's state then
// disagrees with the log and with the other districts, so it must be restored from JetStream.
void JetStreamWorker::check_for_lost_writes() {
  if (!member_.store->is_connected()) throw Unavailable("JetStream cannot be reached");
  const std::uint64_t reconnects = member_.store->reconnects();
  if (reconnects == reconnects_) return;
  if (taken_over_ && !store_is_complete()) {
    throw Fenced("JetStream has lost writes that it had confirmed, so it will be restored");
  }
  if (upload_ && !checkpoints_.has_last_part(upload_->mark)) upload_->mark.parts.clear();
  reconnects_ = reconnects;
}

// A stream loses only its end. So it is complete if it has the last write that this holder knows.
bool JetStreamWorker::store_is_complete() {
  const auto log_from = [this](const std::string& filter, std::uint64_t sequence) {
    return member_.archive.next(Archive::Stream::kLog, filter, sequence - 1);
  };
  if (!checkpoints_.has_last_part(lease_.checkpoint) ||
      !log_from(member_.subjects.of("log", district_, "*"), sent_through_)) {
    return false;
  }
  if (fetched_through_ <= sent_through_) return true;
  const auto entry = log_from(member_.subjects.of("log", "*", district_), fetched_through_);
  if (!entry) return false;
  const LogEntry log_entry = log_entry_of(*entry, member_.config);
  return std::pair(log_entry.from, log_entry.stamp) == last_fetched_;
}

void JetStreamWorker::renew_if_due() {
  const std::int64_t now_us = net::now_us();
  const std::int64_t every_us =
      std::min(lease_.term_ms * 1000 / kRenewalsPerTerm, kRenewEveryMaxUs);
  {
    const std::lock_guard lock(mutex_);
    if (now_us - report_.renewed_at_us < every_us && !checkpoint_unconfirmed_) return;
    if (now_us - progress_at_us_.value_or(now_us) > kHungUs) return;
  }
  write_lease();
}

void JetStreamWorker::write_lease() {
  const std::int64_t sent_at_us = net::now_us();
  {
    const std::lock_guard lock(mutex_);
    lease_.town_clock = town_clock_;
    lease_.next_id = next_id_;
  }
  lease_.stamp.serial = ++serial_;
  lease_.clock_us = member_.clock_us();
  lease_subject_.append(lease_.stamp, encode(lease_));
  const std::lock_guard lock(mutex_);
  report_.renewed_at_us = sent_at_us;
  report_.released = lease_.term_ms == 0;
  if (!std::exchange(checkpoint_unconfirmed_, false)) return;
  purge_due_ = true;
  report_.checkpointing = false;
  report_.checkpointed_at_us = sent_at_us;
  ++report_.checkpoints;
}

// The choice is stored before anything is written to the log. New entries would take the sequence
// numbers of lost ones, and make a later checkpoint seem complete.
JetStreamWorker::StoredDistrict JetStreamWorker::choose_checkpoint() {
  history_ = checkpoints_.read_history();
  auto [mark, bytes] = checkpoints_.find_newest(lease_.checkpoint, history_,
                                                member_.config.generation, keep_renewing_);
  require_known_world(mark.generation, member_.config);
  const bool fell_back = mark != lease_.checkpoint;
  const bool is_first_record = !history_.origin && history_.fallbacks.empty();
  if (is_first_record) history_.origin = mark;
  if (is_first_record || fell_back || history_.latest.sent_through > mark.sent_through) {
    std::erase_if(history_.fallbacks, [through = mark.sent_through](const auto& fallback) {
      return fallback.mark.sent_through > through;
    });
    history_.latest = lease_.checkpoint = mark;
    write_lease();
    checkpoints_.write_history(history_);
  }
  return {.checkpoint = std::move(bytes), .generation = mark.generation, .fell_back = fell_back};
}

// Stores a backup of the district as it was in the former world. If the change of world is a
// restore, it then replaces `found` with the restored backup.
void JetStreamWorker::back_up(StoredDistrict& found) {
  const std::uint64_t generation = member_.config.generation;
  const Backup* backup = find_backup(member_.backups, generation);
  if (found.generation == generation || backup == nullptr) return;
  std::vector<LogEntry> later;
  const auto is_later = [&](const LogEntry& log_entry) {
    return log_entry.generation == generation;
  };
  std::ranges::copy_if(found.log_entries, std::back_inserter(later), is_later);
  std::erase_if(found.log_entries, is_later);
  const auto part_of = [this](std::uint64_t number) {
    return DistrictBackup(member_.archive, member_.subjects, number, district_);
  };
  part_of(generation).write(encode(found), keep_renewing_);
  if (backup->replaced_by) {
    found = decode_or_refuse<StoredDistrict>("backup",
                                             part_of(*backup->replaced_by).read(keep_renewing_));
    found.generation = generation;
    for (LogEntry& log_entry : found.log_entries) log_entry.generation = generation;
  }
  std::ranges::move(later, std::back_inserter(found.log_entries));
}

// Writes an empty log entry to every district. That fences the last holder, so the log that is read
// next is complete.
void JetStreamWorker::take_over() {
  StoredDistrict found = choose_checkpoint();
  for (DistrictId to = 0; to < logs_.size(); ++to) {
    LogEntry fence{.from = district_, .to = to};
    write_log_entry(fence);
    renew_if_due();
  }
  const CheckpointMark& mark = lease_.checkpoint;
  // The read must end with this holder's own empty entries. That check detects a replica that lags.
  read_log(member_.subjects.of("log", "*", district_), mark.received_through, found.log_entries);
  fetched_through_ = found.log_entries.empty() ? 0 : found.log_entries.back().sequence;
  if (fetched_through_ > 0)
    last_fetched_ = {found.log_entries.back().from, found.log_entries.back().stamp};
  std::erase_if(found.log_entries,
                [&](const LogEntry& log_entry) { return log_entry.from == district_; });
  read_log(member_.subjects.of("log", district_, "*"), mark.sent_through, found.log_entries);
  if (fetched_through_ < logs_[district_].last_sequence() || found.log_entries.empty() ||
      found.log_entries.back().sequence != sent_through_) {
    throw Unavailable("JetStream's answers are behind");
  }
  std::ranges::sort(found.log_entries, {}, &LogEntry::sequence);
  back_up(found);
  taken_over_ = true;
  const std::lock_guard lock(mutex_);
  taken_through_ = fetched_through_;
  stored_district_ = std::move(found);
}

void JetStreamWorker::read_log(const std::string& filter, std::uint64_t after,
                               std::vector<LogEntry>& log_entries) {
  while (const auto entry = member_.archive.next(Archive::Stream::kLog, filter, after)) {
    after = entry->sequence;
    log_entries.push_back(log_entry_of(*entry, member_.config));
    renew_if_due();
    if (stopping_) throw Unavailable("stopping");
  }
}

void JetStreamWorker::write_log_entry(LogEntry& log_entry) {
  if (log_entry.stamp.epoch == 0) log_entry.stamp = {lease_.stamp.epoch, ++serial_};
  log_entry.generation = member_.config.generation;
  logs_[log_entry.to].append(log_entry.stamp, encode(log_entry));
  sent_through_ = logs_[log_entry.to].last_sequence();
  if (log_entry.to != district_)
    member_.nats->publish(member_.subjects.of("bell", log_entry.to), "");
}

bool JetStreamWorker::do_next_job() {
  if (const std::lock_guard lock(mutex_); !job_) {
    if (jobs_.empty()) return false;
    job_ = std::move(jobs_.front());
    jobs_.pop_front();
  }
  if (auto* log_entry = std::get_if<LogEntry>(&*job_)) {
    write_log_entry(*log_entry);
    const std::lock_guard lock(mutex_);
    report_.waiting -= log_entry->travellers.size();
    report_.lag_us = net::now_us() - log_entries_given_at_us_.front();
    log_entries_given_at_us_.pop_front();
  } else if (auto* work = std::get_if<std::function<void()>>(&*job_)) {
    (*work)();
  } else if (auto* upload = std::get_if<Upload>(&*job_)) {
    upload_ = std::move(*upload);
    upload_->mark.sent_through = sent_through_;
    upload_->mark.generation = member_.config.generation;
    upload_->is_fallback = history_.wants_fallback(member_.clock_us());
  } else if (std::holds_alternative<Renewal>(*job_)) {
    write_lease();
  } else {
    if (upload_ || purge_due_ || checkpoint_unconfirmed_) return false;
    lease_.term_ms = 0;
    write_lease();
  }
  job_.reset();
  return true;
}

bool JetStreamWorker::fetch_some() {
  if (const std::lock_guard lock(mutex_); std::exchange(notified_, false)) fetch_at_us_ = 0;
  if (const std::lock_guard lock(mutex_); arrivals_.size() >= kArrivalsHeldMax) return false;
  if (net::now_us() < fetch_at_us_) return false;
  const auto entry = member_.archive.next(
      Archive::Stream::kLog, member_.subjects.of("log", "*", district_), fetched_through_);
  if (!entry) {
    fetch_at_us_ = net::now_us() + kFetchEveryUs;
    return false;
  }
  LogEntry log_entry = log_entry_of(*entry, member_.config);
  fetched_through_ = entry->sequence;
  last_fetched_ = {log_entry.from, log_entry.stamp};
  const std::lock_guard lock(mutex_);
  arrivals_.push_back(std::move(log_entry));
  return true;
}

// Writes one part at a time, so that log entries do not wait for the whole checkpoint.
bool JetStreamWorker::upload_some() {
  if (!upload_) return false;
  Upload& upload = *upload_;
  if (upload.pending_bytes.valid()) {
    if (upload.pending_bytes.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
      return false;
    upload.bytes = upload.pending_bytes.get();
  }
  if (upload.bytes.empty()) {
    upload_.reset();
    const std::lock_guard lock(mutex_);
    report_.checkpointing = false;
    return true;
  }
  const std::size_t at = upload.mark.parts.size() * Archive::kPartBytes;
  if (at < upload.bytes.size()) {
    upload.mark.parts.push_back(checkpoints_.write_part(
        std::string_view(upload.bytes).substr(at, Archive::kPartBytes), upload.is_fallback));
    return true;
  }
  history_.add(upload.mark, upload.is_fallback, member_.clock_us());
  lease_.checkpoint = std::move(upload.mark);
  checkpoint_unconfirmed_ = true;
  upload_.reset();
  return true;
}

bool JetStreamWorker::purge_some() {
  if (purges_.empty()) return false;
  if (!member_.archive.purge_some(purges_.front())) purges_.erase(purges_.begin());
  return true;
}

// A log entry is needed until the oldest checkpoints of its sender and its receiver both include
// it.
void JetStreamWorker::plan_purges() {
  checkpoints_.write_history(history_);
  purges_ = checkpoints_.purges_before(history_);
  const std::uint64_t marker = history_.oldest().sent_through;
  // With no marker, the district may still have to start again from nothing, and needs its whole
  // log.
  for (DistrictId to = 0; marker > 0 && to < logs_.size(); ++to) {
    CheckpointStore theirs(member_.archive, member_.subjects, to);
    const std::uint64_t received_through =
        to == district_ ? marker : theirs.read_history().oldest().received_through;
    purges_.push_back(logs_[to].purge_through(std::min(marker - 1, received_through)));
  }
  purge_due_ = false;
}

}  // namespace townsfolk::cluster
