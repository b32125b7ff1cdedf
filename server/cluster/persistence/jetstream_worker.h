#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include "server/cluster/lease/checkpoint_history.h"
#include "server/cluster/lease/log_entry.h"
#include "server/cluster/membership/member.h"

namespace townsfolk::cluster {

// Makes all of one holder's calls to JetStream, on its own thread, so that no tick waits for them.
// It renews the lease, writes log entries and checkpoints, and fetches the log entries for the
// district. It does the jobs that it is given in order.
class JetStreamWorker {
 public:
  struct Report {
    // The worker has lost the lease, and has stopped.
    bool fenced = false;
    // The worker has given up the lease, and has stopped.
    bool released = false;
    // The error that stopped the worker for good.
    std::string fatal;
    // Why the worker's last attempt failed.
    std::string trouble;
    // Why the worker lost the lease.
    std::string fenced_because;
    // When the last successful renewal was sent.
    std::int64_t renewed_at_us = 0;
    std::int64_t checkpointed_at_us = 0;
    std::uint64_t checkpoints = 0;
    bool checkpointing = false;
    // The number of travellers who are not yet in the log.
    std::size_t waiting = 0;
    // How long the oldest unwritten log entry has waited, or else how long the last one took.
    std::int64_t lag_us = 0;
  };
  // What a new holder starts from.
  struct StoredDistrict {
    // The bytes are empty if the district has no checkpoint.
    std::string checkpoint;
    std::uint64_t generation = 0;
    // The entries to and from the district that the checkpoint does not include, in order.
    std::vector<LogEntry> log_entries;
    // JetStream has lost writes, so the checkpoint is not the one that the lease named.
    bool fell_back = false;

    using Proto = pb::StoredDistrict;
  };

  // `claimed_at_us` is the time when the lease was claimed.
  JetStreamWorker(Member& member, DistrictId district, LeaseEntry claimed,
                  std::int64_t claimed_at_us);
  JetStreamWorker(const JetStreamWorker&) = delete;
  JetStreamWorker& operator=(const JetStreamWorker&) = delete;
  ~JetStreamWorker();

  // Returns nothing until the worker has fenced the last holder and read its records. It then
  // returns them once.
  std::optional<StoredDistrict> take_stored_district();
  std::vector<LogEntry> take_arrivals();
  Report report() const;

  // Sets the values for the next renewal. If it is not called for 30 s, the holder is assumed to
  // hang, and the lease is not renewed.
  void note_progress(const TownClock& town_clock, proto::NpcId next_id);
  // Appends the entry to the log.
  void send(LogEntry log_entry);
  void renew();
  // `work` is called on the worker's thread, after all earlier jobs are written.
  void then(std::function<void()> work);
  // The checkpoint must include every entry that was sent or taken so far. Give one at a time.
  // Empty bytes mean that it could not be made.
  void store_checkpoint(std::future<std::string> bytes);
  // Gives up the lease, after any checkpoint in progress is stored.
  void release();

 private:
  struct Renewal {};
  struct Release {};
  struct Upload {
    std::future<std::string> pending_bytes;
    std::string bytes;
    CheckpointMark mark;
    bool is_fallback = false;
  };
  using Job = std::variant<LogEntry, Renewal, std::function<void()>, Upload, Release>;

  void enqueue(Job job);
  void run();
  // This function and the next four each do a little work, and return true if more is ready.
  bool take_turn();
  bool do_next_job();
  bool upload_some();
  bool fetch_some();
  bool purge_some();
  void check_for_lost_writes();
  bool store_is_complete();
  void take_over();
  StoredDistrict choose_checkpoint();
  void back_up(StoredDistrict& found);
  void read_log(const std::string& filter, std::uint64_t after, std::vector<LogEntry>& log_entries);
  void write_log_entry(LogEntry& log_entry);
  void renew_if_due();
  void write_lease();
  void plan_purges();

  Member& member_;
  const DistrictId district_;

  // Only the worker's thread uses the members of this group.
  Lease lease_;
  FencedSubject lease_subject_;
  std::vector<FencedSubject> logs_;  // By the district written to.
  CheckpointStore checkpoints_{member_.archive, member_.subjects, district_};
  CheckpointHistory history_;
  const Archive::AfterPart keep_renewing_ = [this] { renew_if_due(); };
  // The count of reconnections at the last check for lost writes.
  std::uint64_t reconnects_ = member_.store->reconnects();
  std::uint64_t serial_ = 0;
  std::uint64_t sent_through_ = 0;
  std::uint64_t fetched_through_ = 0;
  // The sender and the stamp of the entry `fetched_through_`.
  std::pair<DistrictId, Stamp> last_fetched_;
  std::int64_t fetch_at_us_ = 0;
  bool taken_over_ = false;
  std::optional<Job> job_;
  std::optional<Upload> upload_;
  bool checkpoint_unconfirmed_ = false;
  bool purge_due_ = false;
  // Purges in progress. The next holder does any that this one leaves.
  std::vector<Archive::Purge> purges_;

  // Guards the members of this group.
  mutable std::mutex mutex_;
  std::condition_variable woken_;
  std::deque<Job> jobs_;
  std::deque<std::int64_t> log_entries_given_at_us_;
  std::optional<StoredDistrict> stored_district_;
  std::vector<LogEntry> arrivals_;
  std::uint64_t taken_through_ = 0;
  Report report_;
  TownClock town_clock_;
  proto::NpcId next_id_;
  std::optional<std::int64_t> progress_at_us_;
  bool notified_ = false;
  bool has_work_ = false;
  std::atomic<bool> stopping_ = false;

  Nats::Subscription notifications_;
  std::thread thread_;
};

void map_fields(JetStreamWorker::StoredDistrict& value, pb::StoredDistrict& message,
                Mapping mapping);

}  // namespace townsfolk::cluster
