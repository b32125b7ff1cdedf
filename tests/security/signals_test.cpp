// No ordinary signal ends a server without a save, and SIGHUP reloads it.
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "tests/security/guarded_town.h"
#include "tools/bench/clusters/cluster.h"

namespace townsfolk::test {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kOneMorePerson =
    "  - {role: guard, home: plaza, schedule: [{at: '09:00', go: plaza, do: idle}]}\n";

using Signals = GuardedTown;
using SlowSignals = GuardedTown;

// Changes a file so that its size and its time do not show it.
void replace_unnoticed(const std::filesystem::path& file, const std::string& text) {
  const std::filesystem::path draft = file.string() + ".new";
  std::ofstream(draft) << text;
  last_write_time(draft, last_write_time(file));
  rename(draft, file);
}

TEST_F(Signals, SighupReloadsTheWorldTheKeysAndTheCertificate) {
  start_with_tls({"--key-file", keys});
  const std::string other_key(kFirstKey.size(), 'k');
  replace_unnoticed(keys, other_key);
  const std::string sound = read_file(world);
  folder.write("world.yaml", sound + "mpa: 1\n");
  server().process().signal(SIGHUP);
  ASSERT_TRUE(comes_to_log("the world was not reloaded"));
  EXPECT_EQ(Caller(tcp(tls.certificate)).hello(sign_claims(claims_for("player"), other_key)),
            "welcome");
  EXPECT_EQ(server().metrics().at("townsfolk_secret_reloads_total{result=\"ok\"}"), 2);

  folder.write("world.yaml", sound + std::string(kOneMorePerson));
  server().process().signal(SIGHUP);
  EXPECT_TRUE(comes_to_log("NPCs kept: 1, added: 1, dropped: 0"));
}

TEST_F(Signals, OthersAreIgnoredOrStopTheServerWithASave) {
  for (const int stop : {SIGALRM, SIGPWR, SIGXCPU}) {
    start({"--state", folder.path() / "state"});
    for (const int ignored : {SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ, SIGIO}) {
      server().process().signal(ignored);
    }
    EXPECT_EQ(Caller(tcp()).hello(), "welcome");
    server().process().signal(stop);
    EXPECT_EQ(server().process().wait(kLongEnoughS).status, 0) << stop;
    EXPECT_THAT(log(), HasSubstr("saved the town"));
  }
}

// A terminal sends its signals to the whole group.
TEST_F(SlowSignals, SighupsToTheWholeGroupSpoilNoSave) {
  bench::Process process("setsid", {TOWNSFOLK_PROGRAM, "serve", world, "--listen", "127.0.0.1:0",
                                    "--http", "127.0.0.1:0", "--state", folder.path() / "state"});
  const auto logs = [&](const char* words) {
    const std::string text = process.errors();
    int count = 0;
    for (auto at = text.find(words); at != text.npos; at = text.find(words, at + 1)) ++count;
    return count;
  };
  ASSERT_TRUE(bench::wait_until([&] { return logs("ready: ") > 0; }, kLongEnoughS));
  // Each reload is followed by a save.
  EXPECT_TRUE(bench::wait_until(
      [&] { return kill(-process.pid(), SIGHUP) == 0 && logs("info reloaded") >= 8; },
      kLongEnoughS));
  process.signal(SIGTERM);
  EXPECT_EQ(process.wait(kLongEnoughS).status, 0);
  EXPECT_EQ(logs("was not saved"), 0) << process.errors();
}

TEST_F(SlowSignals, AServerGoesOnWhenItsTerminalCloses) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
  ASSERT_EQ(unlockpt(terminal), 0);
  const std::filesystem::path state = folder.path() / "state";
  bench::Process process(
      "sh", {"-c", R"(exec setsid --ctty "$@" <"$0" 2>"$0")", ptsname(terminal), TOWNSFOLK_PROGRAM,
             "serve", world, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--state", state});
  std::string shown;
  ASSERT_TRUE(bench::wait_until(
      [&] {
        for (char letter = 0; read(terminal, &letter, 1) == 1;) shown += letter;
        return shown.find("ready: ") != shown.npos;
      },
      kLongEnoughS));
  folder.write("world.yaml", read_file(world) + std::string(kOneMorePerson));
  close(terminal);
  EXPECT_TRUE(bench::wait_until(
      [&] { return read_file(state / "town.sqlite").find("guard") != std::string::npos; },
      kLongEnoughS));
  process.signal(SIGTERM);
  EXPECT_EQ(process.wait(kLongEnoughS).status, 0);
}

TEST_F(Signals, AWarningThatCannotBeWrittenStopsNothing) {
  const std::string crowded = folder.write("crowded.yaml", R"(
map: {size: [40, 40]}
places: [{name: stage, at: [20, 20], slots: {ring: 60, radius: 1}}]
people: [{role: idler, schedule: [{at: "09:00", go: stage, do: idle}]}]
)");
  const Finished checked({"check", crowded});
  ASSERT_THAT(checked.output + checked.errors, HasSubstr("widen the ring"));
  bench::Process process(
      "sh", {"-c", R"(exec "$0" "$@" 2>/dev/full)", TOWNSFOLK_PROGRAM, "serve", crowded, "--listen",
             "127.0.0.1:0", "--http", "127.0.0.1:0", "--state", folder.path() / "state"});
  const auto saved = [&] { return exists(folder.path() / "state/town.sqlite"); };
  bench::wait_until([&] { return saved() || process.has_ended(); }, kLongEnoughS);
  EXPECT_TRUE(saved());
}

TEST_F(SlowSignals, InAClusterSighupReloadsTheKeys) {
  bench::Cluster cluster({.world = read_file(world), .columns = 1});
  bench::RunningServer& holder = cluster.add_server({"--key-file", keys});
  bench::RunningServer& gateway = cluster.add_gateway({"--key-file", keys});
  const std::string other_key(kFirstKey.size(), 'k');
  replace_unnoticed(keys, other_key);
  for (bench::RunningServer* node : {&gateway, &holder}) {
    node->process().signal(SIGUSR1);
    node->process().signal(SIGHUP);
    cluster.await("the keys are read", [&] {
      return node->process().errors().find("the key file now has") != std::string::npos;
    });
    EXPECT_EQ(Caller({node->game_port()}).hello(sign_claims(claims_for("player"), other_key)),
              "welcome");
    EXPECT_EQ(bench::Cluster::end(*node, SIGTERM), 0);
  }
}

}  // namespace
}  // namespace townsfolk::test
