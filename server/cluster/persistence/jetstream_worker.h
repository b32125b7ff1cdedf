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

// Does all of one holder's waiting on JetStream, on a thread of its own: it renews the lease,
// writes log entries and checkpoints in the order given, and fetches the log entries that come.
class JetStreamWorker {
 public:
  struct Report {
    // It has lost the lease, or given it up, and does no more.
    bool fenced = false;
    bool released = false;
    // What stopped it for good, or why its last try failed.
    std::string fatal;
    std::string trouble;
    // Why it is fenced.
    std::string fenced_because;
    // When the last renewal that succeeded was sent.
    std::int64_t renewed_at_us = 0;
    std::int64_t checkpointed_at_us = 0;
    std::uint64_t checkpoints = 0;
    bool checkpointing = false;
    // Travellers who are not yet in the log, and how long the oldest log entry has waited, or else
    // how long the last one took.
    std::size_t waiting = 0;
    std::int64_t lag_us = 0;
  };
  // What a new holder starts from.
  struct StoredDistrict {
    // Empty for none.
    std::string checkpoint;
    std::uint64_t generation = 0;
    // All to and from the district that the checkpoint has not been through, in order.
    std::vector<LogEntry> log_entries;
    // JetStream has lost writes, so the checkpoint is not the one that the lease named.
    bool fell_back = false;

    using Proto = pb::StoredDistrict;
  };

  // The lease was claimed at that time.
  JetStreamWorker(Member& member, DistrictId district, LeaseEntry claimed,
                  std::int64_t claimed_at_us);
  JetStreamWorker(const JetStreamWorker&) = delete;
  JetStreamWorker& operator=(const JetStreamWorker&) = delete;
  ~JetStreamWorker();

  // Nothing until it has fenced out the last holder and read what that left. Then it is given once.
  std::optional<StoredDistrict> take_stored_district();
  std::vector<LogEntry> take_arrivals();
  Report report() const;

  // For the next renewal. Without it for a while, the holder is taken to hang, and none is made.
  void note_progress(const TownClock& town_clock, proto::NpcId next_id);
  // The rest are done in order.
  void send(LogEntry log_entry);
  void renew();
  // It is called on the worker's thread, once all before it is written.
  void then(std::function<void()> work);
  // Of the district with all that was sent gone, and all that was taken come in. One at a time.
  // No bytes mean that it could not be made.
  void store_checkpoint(std::future<std::string> bytes);
  // Once that checkpoint, if any, is kept.
  void release();

 private:
  struct Renewal {};
  struct Release {};
  struct Upload {
    std::future<std::string> coming;
    std::string bytes;
    CheckpointMark mark;
    bool is_fallback = false;
  };
  using Job = std::variant<LogEntry, Renewal, std::function<void()>, Upload, Release>;

  void give(Job job);
  void run();
  // Each of these does a little, and says whether it has more to do at once.
  bool take_turn();
  bool do_next_job();
  bool upload_some();
  bool fetch_some();
  bool purge_some();
  void check_for_lost_writes();
  bool store_has_all();
  void inherit();
  StoredDistrict choose_checkpoint();
  void back_up(StoredDistrict& found);
  void read_log(const std::string& filter, std::uint64_t after, std::vector<LogEntry>& log_entries);
  void write_log_entry(LogEntry& log_entry);
  void renew_if_due();
  void write_lease();
  void tidy_up();

  Member& member_;
  const DistrictId district_;

  // The worker's thread's.
  Lease lease_;
  FencedSubject lease_chain_;
  std::vector<FencedSubject> logs_;  // By the district written to.
  CheckpointStore checkpoints_{member_.archive, member_.subjects, district_};
  CheckpointHistory history_;
  const Archive::AfterPart keep_renewing_ = [this] { renew_if_due(); };
  // As of the last check for lost writes.
  std::uint64_t reconnects_ = member_.store->reconnects();
  std::uint64_t serial_ = 0;
  std::uint64_t sent_through_ = 0;
  std::uint64_t fetched_through_ = 0;
  // The sender and stamp of that entry.
  std::pair<DistrictId, Stamp> last_fetched_;
  std::int64_t fetch_at_us_ = 0;
  bool inherited_ = false;
  std::optional<Job> job_;
  std::optional<Upload> upload_;
  bool checkpoint_unconfirmed_ = false;
  bool untidy_ = false;
  // Those that a holder leaves undone, its successor does.
  std::vector<Archive::Purge> purges_;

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
  bool rung_ = false;
  bool stirred_ = false;
  std::atomic<bool> stopping_ = false;

  Nats::Subscription bell_;
  std::thread thread_;
};

void map_fields(JetStreamWorker::StoredDistrict& value, pb::StoredDistrict& message,
                Mapping mapping);

}  // namespace townsfolk::cluster
