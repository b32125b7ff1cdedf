#include <gmock/gmock.h>

#include "tests/commands/program.h"
#include "tests/support/files.h"
#include "tools/bench/processes/process.h"

namespace townsfolk {
namespace {

class SlowRouteCommand : public testing::Test {
 protected:
  // Round a wall, on a map whose last column is cut off.
  int route(std::vector<std::string> arguments) {
    const std::filesystem::path map =
        folder_.write("town.map", "type octile\nheight 3\nwidth 5\nmap\n...@.\n.@.@.\n.@.@.\n");
    arguments.insert(arguments.begin(), {"route", map});
    bench::Process process(arguments);
    const int status = process.wait(60).status;
    output = process.output();
    errors = process.errors();
    return status;
  }

  std::string output;
  std::string errors;

 private:
  test::ScratchFolder folder_;
};

TEST_F(SlowRouteCommand, PrintsThePath) {
  EXPECT_EQ(route({"--from", "0.5,2.5", "--to", "2.5,0,2.5", "--json"}), 0);
  EXPECT_EQ(output,
            R"({"found":true,"length":5.036,"points":[[0.500,0.000,2.500],[0.750,0.000,0.750],)"
            R"([2.250,0.000,0.750],[2.500,0.000,2.500]],"links":[]})"
            "\n");
  EXPECT_EQ(route({"--from", "-0.1,5", "--to", "5,5", "--cell", "2", "--radius", "0.5"}), 0);
  EXPECT_THAT(output, testing::HasSubstr("\n0.500,0.000,5.000\n1.500,0.000,1.500\n"));
}

TEST_F(SlowRouteCommand, TakesCostsAndPrintsTheRoutesCost) {
  EXPECT_EQ(route({"--from", "0.5,2.5", "--to", "2.5,2.5", "--cost", "@=2", "--cost", ".=1.5"}), 0);
  EXPECT_THAT(output, testing::StartsWith("2.00 m at a cost of 3.50 through 4 points"));
  EXPECT_EQ(route({"--from", "0.5,2.5", "--to", "2.5,2.5", "--cost", "@=1", "--json"}), 0);
  EXPECT_THAT(output, testing::HasSubstr(R"("length":2.000,"cost":2.000,)"));
  for (const char* wrong : {"@", "@=0", "@=nan", "@=mud", "=2"}) {
    EXPECT_EQ(route({"--from", "0.5,2.5", "--to", "2.5,2.5", "--cost", wrong}), 2) << wrong;
  }
  EXPECT_EQ(route({"--from", "0.5,2.5", "--to", "2.5,2.5", "--cost", "W=2"}), 1);
  EXPECT_THAT(errors, testing::HasSubstr("no such character. Use one of '.', '@'"));
}

TEST_F(SlowRouteCommand, SaysWhyThereIsNone) {
  EXPECT_EQ(route({"--from", "0.5,0.5", "--to", "4.5,0.5", "--json"}), 1);
  EXPECT_THAT(output, testing::StartsWith(R"({"found":false)"));
  EXPECT_THAT(errors, testing::HasSubstr("there is no route"));
  EXPECT_EQ(route({"--from", "0.5,0.5", "--to", "40,0.5"}), 1);
  EXPECT_THAT(errors,
              testing::HasSubstr("--to is not on walkable ground; the nearest is at 4.750"));
  EXPECT_EQ(route({"--from", "0.5", "--to", "1,1"}), 2);
  EXPECT_THAT(errors, testing::HasSubstr("--from: '0.5' is not a point"));
}

TEST(SlowRouteOnAMesh, TakesTheKeysOfAMeshAsOptions) {
  const test::ScratchFolder folder;
  const std::string map =
      folder.write("yard.obj", "v 0 0 0\nv 0 -900 0\nv 900 -900 0\nv 900 0 0\nf 1 2 3 4\n");
  const auto route = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"route", map, "--from", "0,4", "--to", "9,4"});
    return run_program(arguments);
  };
  using testing::HasSubstr;
  EXPECT_THAT(route({}).errors, HasSubstr("Set `up: z`"));
  EXPECT_THAT(route({"--up", "z"}).errors, HasSubstr("Set `scale: 0.01`"));
  EXPECT_THAT(route({"--up", "z", "--scale", "0.01", "--baked"}).output, HasSubstr("9.00 m"));
  EXPECT_THAT(route({"--up", "z", "--scale", "0.01", "--not-baked", "--slope", "30", "--step",
                     "0.3", "--headroom", "2"})
                  .output,
              testing::StartsWith("8."));
  EXPECT_EQ(route({"--up", "x"}).status, 2);
  EXPECT_EQ(route({"--baked", "--not-baked"}).status, 2);
}

}  // namespace
}  // namespace townsfolk
