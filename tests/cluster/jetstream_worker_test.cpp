// Leases, the log and checkpoints, against a real JetStream.
#include "server/cluster/persistence/jetstream_worker.h"

#include <gmock/gmock.h>

#include <csignal>
#include <numeric>

#include "server/cluster/membership/join.h"
#include "server/cluster/transport/streams.h"
#include "server/net/transport/system.h"
#include "server/store/files/bytes.h"
#include "tests/sim/scene.h"
#include "tools/bench/clusters/cluster.h"

namespace townsfolk::cluster {
namespace {

using testing::ElementsAre;

class SlowJetStreamWorker : public testing::Test {
 protected:
  SlowJetStreamWorker() {
    member.world_summary.districts = {2, 1};
    open_streams(*member.store, member.subjects, {});
  }

  static bool eventually(const std::function<bool()>& done) {
    return bench::wait_until(done, bench::kClusterPatienceS);
  }

  // Takes the lease at once. A LeaseBalancer would wait for it to expire.
  std::unique_ptr<JetStreamWorker> seize(DistrictId district) {
    std::optional<LeaseEntry> claimed;
    while (!claimed) {
      claimed = claim_lease(member.archive, member.subjects, district,
                            read_lease(member.archive, member.subjects, district), 60'000);
    }
    auto worker = std::make_unique<JetStreamWorker>(member, district, *claimed, net::now_us());
    EXPECT_TRUE(
        eventually([&] { return (stored_district = worker->take_stored_district()).has_value(); }));
    return worker;
  }

  static void send(JetStreamWorker& worker, DistrictId from, proto::NpcId id) {
    worker.send({.from = from, .to = 1 - from, .travellers = {{.id = id}}});
  }

  static std::vector<proto::NpcId> travellers_of(const std::vector<LogEntry>& log_entries) {
    std::vector<proto::NpcId> ids;
    for (const LogEntry& log_entry : log_entries) {
      for (const sim::Traveller& one : log_entry.travellers) ids.push_back(one.id);
    }
    return ids;
  }

  static std::vector<proto::NpcId> await_arrivals(JetStreamWorker& worker, std::size_t count) {
    std::vector<proto::NpcId> ids;
    EXPECT_TRUE(eventually([&] {
      std::ranges::copy(travellers_of(worker.take_arrivals()), std::back_inserter(ids));
      return ids.size() >= count;
    }));
    return ids;
  }

  static void checkpoint(JetStreamWorker& worker, const std::string& bytes) {
    std::promise<std::string> made;
    made.set_value(bytes);
    worker.store_checkpoint(made.get_future());
    EXPECT_TRUE(eventually([&] { return !worker.report().checkpointing; }));
  }

  int count_entries(Archive::Stream stream) {
    int count = 0;
    for (std::uint64_t after = 0; const auto entry = member.archive.next(stream, "test.>", after);
         ++count)
      after = entry->sequence;
    return count;
  }

  // Returns the parts of all the west's checkpoints. In these tests, each checkpoint is one word.
  std::vector<std::string> kept_checkpoints() {
    std::vector<std::string> kept;
    for (std::uint64_t after = 0;
         const auto entry = member.archive.next(Archive::Stream::kBlob, "test.>", after);) {
      if (entry->subject.starts_with("test.blob.0")) kept.push_back(entry->bytes);
      after = entry->sequence;
    }
    return kept;
  }

  void let_the_disk_sync() {
    member.membership.clock().hear(member.clock_us() + kSyncedAfterUs, net::now_us());
  }

  std::unique_ptr<Nats> connect() const {
    return Nats::connect({*parse_nats_urls(nats.url())}, [](const std::string&) {}).value();
  }

  bench::NatsServer nats;
  Member member{connect(), connect(), "test"};
  std::optional<JetStreamWorker::StoredDistrict> stored_district;
};

TEST_F(SlowJetStreamWorker, OfTwoWhoSawTheSameLeaseOnlyOneGetsIt) {
  for (std::uint64_t epoch = 1; epoch <= 3; ++epoch) {
    const LeaseEntry seen = read_lease(member.archive, member.subjects, 0);
    EXPECT_EQ(claim_lease(member.archive, member.subjects, 0, seen, 1'000)->lease.stamp.epoch,
              epoch);
    EXPECT_FALSE(claim_lease(member.archive, member.subjects, 0, seen, 1'000));
  }
}

TEST_F(SlowJetStreamWorker, ALostLeaseAndALostCountGoOnFromWhereTheyWere) {
  for (int holder = 0; holder < 3; ++holder) seize(0);
  member.archive.purge(Archive::Stream::kLease, "test.lease.0", 1'000);
  ASSERT_EQ(read_lease(member.archive, member.subjects, 0).sequence, 0);
  EXPECT_EQ(claim_lease(member.archive, member.subjects, 0, {}, 1'000)->lease.stamp.epoch, 4);

  keep_number_taken(member.archive, member.subjects, 7);
  keep_number_taken(member.archive, member.subjects, 2);
  EXPECT_EQ(take_number(member.archive, member.subjects), 8);
}

TEST_F(SlowJetStreamWorker, AHolderWritesItsLeaseAgainIfJetStreamDropsIt) {
  const auto west = seize(0);
  member.archive.purge(Archive::Stream::kLease, "test.lease.0", 1'000);
  EXPECT_TRUE(eventually(
      [&] { return read_lease(member.archive, member.subjects, 0).lease.stamp.epoch == 1; }));
  EXPECT_FALSE(west->report().fenced);
}

TEST_F(SlowJetStreamWorker, AWriteWhoseAnswerWasLostIsNotMadeTwice) {
  const Stamp stamp{1, 1};
  for (int attempt = 0; attempt < 2; ++attempt) {
    FencedSubject(member.archive, Archive::Stream::kLog, "test.log.0.1")
        .append(stamp, encode(LogEntry{stamp}));
  }
  EXPECT_EQ(count_entries(Archive::Stream::kLog), 1);
}

TEST_F(SlowJetStreamWorker, AReplacedHolderCanHandNobodyOnAndKeepNoCheckpoint) {
  const auto east = seize(1);
  const auto frozen = seize(0);
  send(*frozen, 0, 1);
  EXPECT_THAT(await_arrivals(*east, 1), ElementsAre(1));
  const auto successor = seize(0);
  EXPECT_THAT(travellers_of(stored_district->log_entries), ElementsAre(1));

  send(*frozen, 0, 2);
  ASSERT_TRUE(eventually([&] { return frozen->report().fenced; }));
  send(*successor, 0, 3);
  EXPECT_THAT(await_arrivals(*east, 1), ElementsAre(3));

  const auto third = seize(0);
  std::promise<std::string> stale;
  stale.set_value("stale");
  successor->store_checkpoint(stale.get_future());
  ASSERT_TRUE(eventually([&] { return successor->report().fenced; }));
  seize(0);
  EXPECT_EQ(stored_district->checkpoint, "");
}

TEST_F(SlowJetStreamWorker, ASuccessorGetsTheCheckpointAndJustWhatFollowedIt) {
  const auto west = seize(0);
  const auto east = seize(1);
  send(*west, 0, 1);
  send(*east, 1, 2);
  await_arrivals(*west, 1);
  // This traveller is written before the checkpoint, but the district has not taken it yet.
  send(*east, 1, 3);
  ASSERT_TRUE(eventually([&] { return east->report().waiting == 0; }));
  const std::string large(3 * Archive::kPartBytes + 1, 'c');
  checkpoint(*west, large);
  send(*west, 0, 4);
  await_arrivals(*east, 2);

  seize(0);
  EXPECT_TRUE(stored_district->checkpoint == large);
  EXPECT_THAT(travellers_of(stored_district->log_entries), ElementsAre(3, 4));
}

TEST_F(SlowJetStreamWorker, TheLogAndOldCheckpointsArePurgedOnceBothEndsArePastAndSynced) {
  const auto west = seize(0);
  const auto east = seize(1);
  const auto comes_to_keep = [&](const std::vector<std::string>& words) {
    return eventually([&] { return kept_checkpoints() == words; });
  };
  checkpoint(*east, "east");
  checkpoint(*west, "first");
  for (proto::NpcId id = 0; id < 50; ++id) send(*west, 0, id);
  await_arrivals(*east, 50);
  checkpoint(*west, "second");
  checkpoint(*west, "third");
  ASSERT_TRUE(comes_to_keep({"first", "third"}));

  let_the_disk_sync();
  checkpoint(*east, "east");
  checkpoint(*west, "fourth");
  checkpoint(*west, "fifth");
  ASSERT_TRUE(comes_to_keep({"first", "fourth", "fifth"}));
  let_the_disk_sync();
  checkpoint(*west, "sixth");
  ASSERT_TRUE(comes_to_keep({"fourth", "sixth"}));
  // The east may still fall back to a checkpoint from before these travellers arrived.
  EXPECT_GE(count_entries(Archive::Stream::kLog), 50);

  checkpoint(*east, "east");
  ASSERT_TRUE(eventually([&] {
    return CheckpointStore(member.archive, member.subjects, 1)
               .read_history()
               .oldest()
               .received_through > 50;
  }));
  checkpoint(*west, "seventh");
  // The west's four markers from "fourth" on, the east's two, and the last entry of each direction.
  EXPECT_TRUE(eventually([&] { return count_entries(Archive::Stream::kLog) == 8; }));
  send(*west, 0, 50);
  EXPECT_THAT(await_arrivals(*east, 1), ElementsAre(50));
}

TEST_F(SlowJetStreamWorker, TheLastCheckpointOfTheFirstReleaseIsKeptUntilALaterOneIsOnTheDisk) {
  // That release named its checkpoint in the lease, and had no list.
  const Lease released{.checkpoint = {.parts = member.archive.write_blob("test.blob.0", "old")}};
  member.archive.append("test.lease.0", encode(released));
  const bench::TemporaryFolder early;
  const std::filesystem::path blobs = nats.streams() / "test-blob";
  const auto restart_nats = [&] {
    const std::uint64_t reconnects = member.store->reconnects();
    nats.start_again();
    EXPECT_TRUE(eventually(
        [&] { return member.store->reconnects() > reconnects && member.store->is_connected(); }));
  };
  nats.stop(SIGTERM);
  copy(blobs, early.path(), std::filesystem::copy_options::recursive);
  restart_nats();

  auto west = seize(0);
  send(*west, 0, 1);
  for (const char* bytes : {"first", "second", "third"}) checkpoint(*west, bytes);
  ASSERT_TRUE(eventually(
      [&] { return kept_checkpoints() == std::vector<std::string>{"old", "first", "third"}; }));
  west.reset();

  nats.stop(SIGTERM);
  remove_all(blobs);
  copy(early.path(), blobs, std::filesystem::copy_options::recursive);
  restart_nats();
  west = seize(0);
  ASSERT_TRUE(stored_district);
  EXPECT_EQ(stored_district->checkpoint, "old");
  EXPECT_THAT(travellers_of(stored_district->log_entries), ElementsAre(1));

  checkpoint(*west, "fourth");
  let_the_disk_sync();
  checkpoint(*west, "fifth");
  EXPECT_TRUE(eventually(
      [&] { return kept_checkpoints() == std::vector<std::string>{"fourth", "fifth"}; }));
}

TEST_F(SlowJetStreamWorker, ADistrictWhoseLeaseAndCheckpointsAreGoneDoesNotBeginAgain) {
  auto west = seize(0);
  checkpoint(*west, "first");
  let_the_disk_sync();
  checkpoint(*west, "second");
  west->release();
  ASSERT_TRUE(eventually([&] { return west->report().released; }));
  member.archive.purge(Archive::Stream::kLease, "test.lease.0", 1'000);
  member.archive.purge(Archive::Stream::kBlob, "test.blob.0", 1'000);

  JetStreamWorker next(member, 0,
                       claim_lease(member.archive, member.subjects, 0, {}, 60'000).value(),
                       net::now_us());
  ASSERT_TRUE(
      eventually([&] { return !next.report().fatal.empty() || next.take_stored_district(); }));
  EXPECT_THAT(next.report().fatal, testing::HasSubstr("no checkpoint of district 0"));
}

TEST(SlowJoining, AServerDoesNotRunBesideThoseOfAnEarlierStateVersion) {
  const bench::NatsServer nats;
  const auto store =
      Nats::connect({*parse_nats_urls(nats.address())}, [](const std::string&) {}).value();
  const Subjects subjects("test");
  open_streams(*store, subjects, {});
  Archive archive(*store, subjects);
  const JoinRequest join_request{
      sim::world_from("map: {size: [99, 99]}"), 1, {1, 1}, [](const world::World& world) {
        return WorldSummary{describe_for_clients(world)};
      }};
  const JoinResult joined = create_or_join(archive, subjects, join_request, false);
  EXPECT_EQ(create_or_join(archive, subjects, join_request, true).config, joined.config);

  // The same world summary, hashed with another state version.
  ClusterConfig earlier = joined.config;
  earlier.world_summary_hash = hash_bytes(store::view_of(encode(joined.world_summary)));
  archive.append(subjects.of("lease", "charter"), encode(earlier));
  EXPECT_THAT([&] { create_or_join(archive, subjects, join_request, true); },
              testing::ThrowsMessage<ClusterError>(testing::HasSubstr("stop all its servers")));
  EXPECT_EQ(create_or_join(archive, subjects, join_request, false).config.world_summary_hash,
            joined.config.world_summary_hash);
}

TEST_F(SlowJetStreamWorker, NobodyJoinsWhileAServerOfTheFirstReleaseRuns) {
  const std::jthread old_server([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      // A heartbeat of that release begins with its format's number.
      member.nats->publish("test.pulse", std::string(100, '\0').insert(0, 1, '\1'));
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  });
  const auto is_refused =
      testing::ThrowsMessage<ClusterError>(testing::HasSubstr("stop all its servers"));
  EXPECT_THAT([&] { Member(connect(), connect(), "test").join_as_server({}, {}); }, is_refused);
  EXPECT_THAT([&] { Member(connect(), connect(), "test").join_as_gateway(); }, is_refused);
  EXPECT_FALSE(read_config(member.archive, member.subjects));
}

TEST(SlowArchive, WhatIsPurgedNoLongerCountsAgainstTheAccountsLimit) {
  const bench::NatsServer nats(
      "accounts {A {users: [{user: town, password: word}], jetstream: {max_file: 1000000}}}\n");
  const auto store =
      Nats::connect({*parse_nats_urls("town:word@" + nats.address())}, [](const std::string&) {
      }).value();
  const Subjects subjects("test");
  open_streams(*store, subjects, {});
  Archive archive(*store, subjects);
  archive.append("test.blob.kept", "kept");
  for (int round = 0; round < 30; ++round) {
    archive.purge(Archive::Stream::kBlob, "test.blob.0",
                  archive.append("test.blob.0", std::string(100'000, 'c')));
  }
  EXPECT_EQ(archive.next(Archive::Stream::kBlob, "test.blob.0", 0)->sequence, 31);
  EXPECT_EQ(archive.last(Archive::Stream::kBlob, "test.blob.kept")->bytes, "kept");
}

TEST_F(SlowJetStreamWorker, WhatIsSentWhileNatsIsAwayComesOnceAndInOrder) {
  const auto west = seize(0);
  const auto east = seize(1);
  std::vector<proto::NpcId> ids(200);
  std::iota(ids.begin(), ids.end(), 0);
  for (const proto::NpcId id : ids) {
    send(*west, 0, id);
    if (id == 100) nats.stop(SIGKILL);
  }
  nats.start_again();
  EXPECT_EQ(await_arrivals(*east, ids.size()), ids);
}

TEST(NatsUrls, AreReadAsPeopleWriteThem) {
  const NatsAddress address =
      parse_nats_urls(" TLS://town:p%40ss:%2C@one.example/, [::1]:5000,two").value();
  EXPECT_THAT(address.urls,
              ElementsAre("nats://one.example:4222", "nats://[::1]:5000", "nats://two:4222"));
  EXPECT_EQ(address.user, "town");
  EXPECT_EQ(address.password, "p@ss:,");
  EXPECT_TRUE(address.tls);
  EXPECT_EQ(without_secrets("nats://town:a,b@host"), "nats://(hidden)@host");
  for (const char* bad : {"", "http://host", "nats://u:secret@", "host:port", "a,,b"}) {
    const absl::Status status = parse_nats_urls(bad).status();
    EXPECT_FALSE(status.ok()) << bad;
    EXPECT_THAT(std::string(status.message()), testing::Not(testing::HasSubstr("secret")));
  }
}

}  // namespace
}  // namespace townsfolk::cluster
