// An installed example and a user's world are two towns, though they share a state folder.
#include "tests/security/guarded_town.h"

namespace townsfolk::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class InstalledExample : public GuardedTown {
 protected:
  std::string write_world(const std::string& file, const std::string& role, const char* start) {
    return folder.write(file, "clock: {start: '" + std::string(start) +
                                  "'}\nmap: {size: [40, 40]}\nplaces: [{name: plaza, at: [20, 20]}]"
                                  "\npeople: [{role: " +
                                  role + ", schedule: [{at: '05:00', go: plaza, do: idle}]}]\n");
  }

  // Returns the log.
  std::string serve(const std::string& file, int stop = SIGTERM) {
    bench::RunningServer running({file, "--state", state, "--threads", "1"});
    running.process().signal(stop);
    running.process().wait(kLongEnoughS);
    return running.process().errors();
  }

  std::filesystem::path state = folder.path() / "state";
  std::string example =
      write_world("usr/share/townsfolk/examples/town/world.yaml", "idler", "06:00");
  std::string own = write_world("srv/town/world.yaml", "idler", "15:00");
};

TEST_F(InstalledExample, AUsersTownBeginsNewAndTheExamplesIsSetAsideWhole) {
  serve(example);
  serve(example, SIGKILL);
  folder.write("state/notes.txt", "the operator's");
  EXPECT_THAT(serve(own), HasSubstr("and it is 15:00"));
  EXPECT_TRUE(exists(state / "notes.txt"));
  EXPECT_THAT(serve(own), ::testing::AllOf(HasSubstr("restored tick"), HasSubstr("it is 15:0")));

  state /= "example-1";
  EXPECT_THAT(serve(example),
              ::testing::AllOf(HasSubstr("restored tick"), Not(HasSubstr("warning"))));
}

TEST_F(InstalledExample, ItIsRefusedWhereAUsersTownIsSaved) {
  serve(own);
  const std::string save = read_file(state / "town.sqlite");
  const Finished refused(
      bench::on_free_ports(bench::RunningServer::Command::kServe, {example, "--state", state}));
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.errors, HasSubstr("set `world` to " + own));
  EXPECT_EQ(read_file(state / "town.sqlite"), save);
}

TEST_F(InstalledExample, AWorldWithMistakesMovesNothing) {
  serve(example);
  folder.write("srv/town/world.yaml", "mpa: 1\n");
  EXPECT_THROW(serve(own), std::runtime_error);
  EXPECT_FALSE(exists(state / "example-1"));
}

TEST_F(InstalledExample, ANewReleaseOfItAndAnUnchangedCopyAreTheSameTown) {
  serve(example);
  write_world("usr/share/townsfolk/examples/town/world.yaml", "guard", "06:00");
  EXPECT_THAT(serve(example), HasSubstr("added: 1, dropped: 1"));
  folder.write("srv/town/world.yaml", read_file(example));
  EXPECT_THAT(serve(own), HasSubstr("restored tick"));
  write_world("srv/town/world.yaml", "baker", "15:00");
  EXPECT_THAT(serve(own), HasSubstr("and it is 06:0"));
  EXPECT_FALSE(exists(state / "example-1"));
}

}  // namespace
}  // namespace townsfolk::test
