// JetStream's replicas, limits and disk.
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <atomic>
#include <nlohmann/json.hpp>

#include "tests/cluster_end_to_end/joining.h"
#include "tests/cluster_end_to_end/mock_server.h"
#include "tests/support/files.h"
#include "tools/bench/processes/loopback.h"

namespace townsfolk::bench {
namespace {

class SlowClusterStreams : public BorderTown {
 protected:
  Flags line_for(const std::string& url, const Flags& flags = {}) {
    return joined({cluster.world_file(), "--nats", url, "--lease", "2s", "--threads", "1"}, flags);
  }

  void serve_and_stop(const std::string& url, const Flags& flags = {}) {
    RunningServer server(line_for(url, flags));
    EXPECT_TRUE(eventually([&] { return metric_of(server, "townsfolk_checkpoints_total") > 0; }));
    EXPECT_EQ(Cluster::end(server, SIGTERM), 0) << server.process().errors();
  }

  // A setting of each stream that this server has on its disk, by the name of the stream.
  static std::map<std::string, std::int64_t> stored(const NatsServer& nats, const char* account,
                                                    const char* setting) {
    std::map<std::string, std::int64_t> values;
    for (const char* name : {"lease", "blob", "log"}) {
      const auto file =
          nats.store() / "jetstream" / account / fmt::format("streams/townsfolk-{}/meta.inf", name);
      if (!exists(file)) continue;
      const auto config = nlohmann::json::parse(test::read_file(file), nullptr, false);
      if (config.contains(setting)) values[name] = config[setting];
    }
    return values;
  }
};

// A relay to that server, which says that it is of version 2.10.
MockServer newer_nats(const NatsServer& nats) {
  return MockServer([port = nats.port()](int client) {
    relay(client, port, {}, [](std::string& bytes) {
      absl::StrReplaceAll({{R"("version":"2.9.)", R"("version":"2.10.)"}}, &bytes);
      return true;
    });
  });
}

TEST_F(SlowClusterStreams, ReplicasThatAnExistingClusterCannotHaveAreRefused) {
  serve_and_stop(cluster.nats().url());
  const MockServer newer = newer_nats(cluster.nats());
  EXPECT_THAT(log_of_refusal(serve_line(line_for(newer.address(), {"--replicas", "3"})), 1),
              ::testing::HasSubstr("single server"));
  if (!cluster.nats().is_older_than(2, 10)) return;
  EXPECT_THAT(log_of_refusal(serve_line(line_for(cluster.nats().url(), {"--replicas", "3"})), 1),
              ::testing::HasSubstr("2.10"));
}

TEST_F(SlowClusterStreams, ReplicasAreAppliedToAnExistingCluster) {
  // Each server must name a route. The first names a port that hangs up, and the others name it.
  const MockServer nobody([](int /*client*/) {});
  std::string route = nobody.address();
  std::list<NatsServer> servers;
  for (const char* name : {"one", "two", "three"}) {
    NatsServer& added = servers.emplace_back(fmt::format(
        "server_name: {}\ncluster {{name: trial, listen: '127.0.0.1:-1', routes: ['nats://{}']}}\n",
        name, route));
    if (servers.size() > 1) continue;
    const std::string words = "route connections on ";
    ASSERT_TRUE(
        eventually([&] { return added.process().errors().find(words) != std::string::npos; }));
    const std::string log = added.process().errors();
    const std::size_t start = log.find(words) + words.size();
    route = log.substr(start, log.find('\n', start) - start);
  }
  const auto copies = [&] {
    std::size_t count = 0;
    for (const NatsServer& nats : servers) count += stored(nats, "$G", "num_replicas").size();
    return count;
  };
  const MockServer newer = newer_nats(servers.front());
  const RunningServer first(line_for(newer.address()));
  EXPECT_EQ(copies(), 3);
  const RunningServer second(line_for(newer.address(), {"--replicas", "3"}));
  EXPECT_TRUE(eventually([&] { return copies() == 9; }));
  const RunningServer without_the_flag(line_for(newer.address()));
  EXPECT_EQ(copies(), 9);
}

TEST_F(SlowClusterStreams, AnAccountThatRequiresLimitsGetsThemWithinItsOwn) {
  const NatsServer nats(
      "accounts {A {users: [{user: town, password: word}], jetstream: {max_file: 100000000, "
      "disk_max_stream_bytes: 50000000, max_bytes_required: true}}}\n");
  const std::string url = "town:word@" + nats.address();
  using Limits = std::map<std::string, std::int64_t>;
  serve_and_stop(url);
  EXPECT_EQ(stored(nats, "A", "max_bytes"),
            (Limits{{"lease", 2'000'000}, {"blob", 50'000'000}, {"log", 18'000'000}}));
  serve_and_stop(url, {"--store-limit", "10"});
  EXPECT_EQ(stored(nats, "A", "max_bytes"),
            (Limits{{"lease", 200'000}, {"blob", 8'000'000}, {"log", 1'800'000}}));
  EXPECT_THAT(log_of_refusal(serve_line(line_for(url, {"--store-limit", "500"})), 1),
              ::testing::HasSubstr("smaller --store-limit"));
}

TEST_F(SlowClusterStreams, AHolderGoesOnOnceItsAccountHasRoomAgain) {
  const NatsServer nats(
      "accounts {A {users: [{user: town, password: word}], jetstream: {max_file: 100000}}}\n");
  const Flags line = line_for("town:word@" + nats.address(), {"--save-every", "1s"});
  RunningServer holder(line);
  const auto checkpoints = [&] { return metric_of(holder, "townsfolk_checkpoints_total"); };
  ASSERT_TRUE(eventually([&] { return checkpoints() > 0; }));
  const RunningServer standby(line);

  const auto send = [&](const std::string& messages) {
    const LoopbackSocket socket(nats.port());
    socket.read_some();
    socket.write(R"(CONNECT {"user":"town","pass":"word","verbose":false})"
                 "\r\n" +
                 messages + "PING\r\n");
    socket.read_some();
  };
  const std::string config = R"({"name":"filler","storage":"file"})";
  send(
      fmt::format("PUB $JS.API.STREAM.CREATE.filler _INBOX.a {}\r\n{}\r\n", config.size(), config));
  std::string filler;
  for (int count = 0; count < 200; ++count) filler += "PUB filler 1\r\nx\r\n";
  ASSERT_TRUE(eventually([&] {
    send(filler);
    return holder.process().errors().find("limits exceeded") != std::string::npos;
  }));
  const double before = checkpoints();
  send("PUB $JS.API.STREAM.DELETE.filler _INBOX.a 0\r\n\r\n");
  EXPECT_TRUE(eventually([&] { return checkpoints() > before + 1; }));
  EXPECT_EQ(metric_of(standby, "townsfolk_leases_total{event=\"taken\"}"), 0);
}

// On a full disk, nats-server 2.9 hangs in a write, and reads no more from that connection. A lease
// may still fit in the page that its file has.
TEST_F(SlowClusterStreams, WithAFullDiskTheTownIsStillShownAndKeepsItsHolder) {
  std::atomic<bool> full = false;
  const MockServer disk([&](int client) {
    const auto fits = [&](const std::string& bytes) {
      return !full || (bytes.find("PUB townsfolk.log.") == std::string::npos &&
                       bytes.find("PUB townsfolk.blob.") == std::string::npos);
    };
    relay(client, cluster.nats().port(), fits, {});
  });
  const RunningServer holder(line_for(disk.address(), {"--save-every", "1s"}));
  const auto checkpoints = [&] { return metric_of(holder, "townsfolk_checkpoints_total"); };
  ASSERT_TRUE(eventually([&] { return checkpoints() > 0; }));
  const RunningServer standby(line_for(disk.address()));
  RunningServer& gateway = cluster.add_gateway();
  Audience watcher({kOverBorderTown}, {port()});

  full = true;
  const std::string lease_age = district_series("townsfolk_lease_age_seconds", 0);
  ASSERT_TRUE(eventually([&] { return metric_of(holder, lease_age) > 2 * kShortLeaseS; }));
  EXPECT_TRUE(watcher.verifies_clean_within(kClusterPatienceS));
  EXPECT_THAT(gateway.process().errors(), ::testing::Not(::testing::HasSubstr("is silent")));

  const double before = checkpoints();
  full = false;
  EXPECT_TRUE(eventually([&] { return checkpoints() > before; }));
  EXPECT_EQ(metric_of(standby, "townsfolk_leases_total{event=\"taken\"}"), 0);
}

}  // namespace
}  // namespace townsfolk::bench
