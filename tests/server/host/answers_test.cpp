#include "server/host/answers/answers.h"

#include <gmock/gmock.h>

#include "proto/protocol.h"
#include "server/world/load.h"
#include "tests/support/files.h"

namespace townsfolk::host {
namespace {

TEST(Outline, LoopsEncloseTheGroundAndLeaveOutTheBuilding) {
  const test::ScratchFolder folder;
  const auto file =
      folder.write("a.map", "type octile\nheight 3\nwidth 4\nmap\n....\n.@@.\n....\n");
  const nav::Mesh mesh = nav::load_level(file, {.cell_m = 4, .cache_folder = {}})->mesh;
  const Outline outline = trace_outline(mesh);
  std::vector<double> areas_m2{0};
  for (std::size_t point = 0, first = 0; point < outline.points_cm.size(); ++point) {
    const glm::dvec2 from = outline.points_cm[point];
    const glm::dvec2 to = outline.points_cm[outline.ends_loop[point] ? first : point + 1];
    areas_m2.back() += (from.x * to.y - to.x * from.y) / 2e4;
    if (!outline.ends_loop[point]) continue;
    areas_m2.push_back(0);
    first = point + 1;
  }
  using ::testing::DoubleNear;
  EXPECT_THAT(areas_m2, ::testing::ElementsAre(DoubleNear(15.5 * 11.5, 0.01),
                                               DoubleNear(-8.5 * 4.5, 0.2), 0));
}

TEST(Answers, AnExplanationOfAnySizeFitsOneMessageAndKeepsItsPresentRow) {
  sim::Explanation npc{.name = "bad \xff byte"};
  npc.today.resize(5000, {.go = std::string(2000, 'x')});
  npc.today[3000].current = true;
  npc.route.resize(50'000, glm::vec3(1));
  v1::Explanation message;
  write_explanation(npc, message);
  EXPECT_LT(message.ByteSizeLong(), proto::kServerMessageBytesMax);
  EXPECT_EQ(message.name(), "bad ? byte");
  EXPECT_THAT(message.today(),
              ::testing::Contains(::testing::Property(&v1::Explanation::Row::current, true)));
}

}  // namespace
}  // namespace townsfolk::host
