#include <gmock/gmock.h>

#include "server/world/load.h"
#include "tests/support/files.h"

namespace townsfolk::world {
namespace {

LoadResult load_with_tile_map(const std::string& level, const std::string& keys) {
  const test::ScratchFolder folder;
  folder.write("level", level);
  return load_world(folder.write("world.yaml", "map: {file: level" + keys + R"(}
people: [{role: a, schedule: [{at: "06:00", go: stall, do: idle}]}]
)"));
}

TEST(TileMaps, TileObjectsBecomePlacesOfTheirTilesClass) {
  const auto [world, found] = load_with_tile_map(R"(
      <map width="20" height="20" tilewidth="16" tileheight="16">
       <tileset firstgid="1" tilewidth="32" tileheight="32"><tile id="0" type="stall">
        <properties><property name="capacity" type="int" value="1"/></properties></tile></tileset>
       <objectgroup name="Collision"/>
       <objectgroup><object gid="1" x="128" y="128"/><object gid="1" x="200" y="200"/></objectgroup>
      </map>)",
                                                 "");
  ASSERT_EQ(found.text(), "");
  ASSERT_EQ(world->places.size(), 2);
  EXPECT_EQ(world->places[0].ground.position, glm::vec3(9, 0, 7));
  EXPECT_EQ(world->kinds.at(world->places[1].kind).capacity, 1);
}

TEST(TileMaps, SolidSceneryNeedsNoWarningAndABadValueGetsOne) {
  const auto [world, found] = load_with_tile_map(R"(
      <map width="20" height="20" tilewidth="16" tileheight="16">
       <tileset firstgid="1" source="later.tsx"/>
       <objectgroup>
        <object class="tree" x="16" y="16" width="64" height="64"><properties><property name="solid" value="1"/></properties></object>
        <object class="stall" x="200" y="200"><properties>
         <property name="indoors" value="Yes"/><property name="capacity" value="four"/></properties></object>
       </objectgroup></map>)",
                                                 "");
  EXPECT_THAT(found.text(), testing::AllOf(testing::HasSubstr("'capacity' that is ignored"),
                                           testing::Not(testing::HasSubstr("off the ground"))));
  EXPECT_TRUE(world->kind_of(1).indoors);
  EXPECT_EQ(world->files.back().filename(), "later.tsx") << "a missing tileset is watched";
}

TEST(TileMaps, TheMainGroundIsWhereTheObjectsAre) {
  const auto [world, found] = load_with_tile_map(R"(
      <map width="20" height="20" tilewidth="16" tileheight="16">
       <objectgroup name="Collision"><object x="64" y="0" width="16" height="320"/></objectgroup>
       <objectgroup><object class="stall" x="32" y="32"/><object class="stall" x="32" y="64"/>
        <object class="stall" x="32" y="96"/></objectgroup></map>)",
                                                 "");
  ASSERT_EQ(found.text(), "");
  EXPECT_EQ(world->mesh->component(world->places.at(0).ground.polygon),
            nav::Mesh::main_component());
}

// Saves do not hold the positions of places.
TEST(TileMaps, PlacesAreScatteredOnAGridWhereTheFirstReleasePutThem) {
  std::string text = "type octile\nheight 40\nwidth 60\nmap\n";
  for (int z = 0; z < 40; ++z) {
    for (int x = 0; x < 60; ++x) {
      text += (x * 7 + z * 13) % 23 < 2 || ((x / 5 + z / 4) % 5 == 0 && x % 5 < 3) ? '@' : '.';
    }
    text += '\n';
  }
  const test::ScratchFolder folder;
  folder.write("m.map", text);
  const auto [world, found] = load_world(folder.write("w.yaml", R"(map: {file: m.map}
places: [{tags: [house], count: 3}]
people: [{role: a, schedule: [{at: "00:00", go: house, do: idle}]}])"));
  const std::array<glm::vec2, 3> released{{{35.207, 27.572}, {44.312, 21.520}, {58.315, 14.880}}};
  for (std::size_t place = 0; place < released.size(); ++place) {
    EXPECT_LT(nav::xz_length(nav::xz(world->places.at(place).ground.position) - released[place]),
              0.002);
  }
}

TEST(TileMaps, KeysChooseAPartOfAnLdtkProject) {
  const std::string project = R"({"jsonVersion": "1.5.3", "defaultGridSize": 16,
      "defs": {"layers": [{"__type": "Entities", "identifier": "Things"}]},
      "worlds": [{"identifier": "Sea"}, {"identifier": "Town", "worldLayout": "Free", "levels": [
        {"identifier": "Cellar", "worldX": 160, "worldY": 0, "worldDepth": -1, "pxWid": 64,
         "pxHei": 64, "layerInstances": [{"__identifier": "Things", "__type": "Entities",
           "__gridSize": 16, "__pxTotalOffsetX": 0, "__pxTotalOffsetY": 0, "entityInstances": [
             {"__identifier": "stall", "__pivot": [0, 0], "width": 16, "height": 16, "px": [16, 32]}]}]},
        {"identifier": "Street", "worldX": 0, "worldY": 0, "pxWid": 64, "pxHei": 64,
         "layerInstances": []}]}]})";
  const auto stall_x = [&](const std::string& keys) {
    const auto [world, found] = load_with_tile_map(project, keys);
    EXPECT_NE(world, nullptr) << found.text();
    return world ? world->places.at(0).ground.position.x : 0;
  };
  EXPECT_EQ(stall_x(", world: Town, depth: -1"), 11.5F);
  EXPECT_EQ(stall_x(", level: Cellar"), 1.5F);
  EXPECT_THAT(load_with_tile_map(project, ", world: Moon").diagnostics.text(),
              testing::HasSubstr("there is no world 'Moon'"));
}

}  // namespace
}  // namespace townsfolk::world
