// Files of any format, and the bake cache.
#include "server/nav/level/bake_cache.h"
#include "tests/nav/level/level_checks.h"
#include "tests/support/files.h"

namespace townsfolk::nav::checks {
namespace {

constexpr std::string_view kSmallGrid =
    "type octile\r\nheight 2\r\nwidth 3\r\nmap\r\n.@.\r\n...\r\n";
constexpr std::string_view kSmallRamp = "v 1 0 1\nv 1 0 5\nv 5 1 5\nv 5 1 1\nf 1 2 3 4\n";

bool are_identical(const Mesh& one, const Mesh& other) {
  const auto same = [](const auto& a, const auto& b) {
    return bytes_of(a.data(), a.size()) == bytes_of(b.data(), b.size());
  };
  const MeshData& a = one.data();
  const MeshData& b = other.data();
  return same(a.first_edge, b.first_edge) && same(a.edges, b.edges) &&
         same(a.first_triangle, b.first_triangle) && same(a.triangles, b.triangles);
}

TEST(LevelFile, AByteOrderMarkOrUtf16ReadsAsACleanFileDoes) {
  const Mesh clean = load_bytes(kSmallGrid).value().mesh;
  std::string utf16 = "\xFF\xFE";
  for (const char letter : kSmallGrid) utf16 += {letter, '\0'};
  EXPECT_TRUE(are_identical(clean, load_bytes(utf16).value().mesh));
  EXPECT_TRUE(
      are_identical(clean, load_bytes("\xEF\xBB\xBF" + std::string(kSmallGrid)).value().mesh));
}

TEST(LevelFile, Utf16ThatEndsInHalfACharacterIsRefused) {
  std::string utf16 = "\xFF\xFE";
  for (const char letter : kSmallGrid) utf16 += {letter, '\0'};
  EXPECT_TRUE(fails_with(load_bytes(utf16 + "x").status(), "damaged UTF-16LE text"));
}

TEST(LevelFile, NamesTheFileAndWhatItIsInstead) {
  const test::ScratchFolder folder;
  EXPECT_TRUE(
      fails_with(load_level(folder.path() / "a.map").status(), "a.map: there is no such file"));
  EXPECT_TRUE(fails_with(load_level(folder.path()).status(), "a folder"));
  EXPECT_TRUE(fails_with(load_bytes("").status(), "empty"));
  EXPECT_TRUE(fails_with(load_bytes("\x89PNG\r\n").status(), "a PNG image"));
  EXPECT_TRUE(fails_with(load_bytes("glTF\2").status(), "the GLB file is truncated"));
  EXPECT_TRUE(fails_with(load_bytes("version https://git-lfs.github.com/spec/v1").status(),
                         "git lfs pull"));
  for (const auto& [bytes, words] :
       {std::pair("Kaydara FBX Binary", "an FBX model. Export it as glTF"),
        {"BLENDER-v403", "a Blender scene"},
        {"\x28\xB5\x2F\xFD", "a Blender scene"},
        {"<?xml version=\"1.0\"?><COLLADA>", "a COLLADA model"},
        {"[gd_resource type=\"NavigationMesh\" format=3]", "a Godot resource"},
        {"%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:", "a Unity scene or asset"},
        {"\1\2NavMeshData\3", "a Unity scene or asset"},
        {"\xC1\x83\x2A\x9E", "an Unreal Engine asset"}}) {
    EXPECT_TRUE(fails_with(load_bytes(bytes).status(), words));
  }
  EXPECT_TRUE(fails_with(load_bytes("Dear diary").status(), "not a level in any known format"));
  EXPECT_TRUE(fails_with(load_bytes(kSmallGrid, {.layer = "Walls"}).status(), "only a Tiled map"));
  EXPECT_TRUE(fails_with(load_bytes(kSmallRamp, {.cell_m = 2}).status(), "has no cells"));
  std::filesystem::resize_file(folder.write("huge.obj", ""), kLevelFileBytesMax + 1);
  EXPECT_TRUE(fails_with(load_level(folder.path() / "huge.obj").status(), "the limit is 512 MiB"));
}

TEST(BakeCache, AWarmLoadIsTheColdOneAndAnyChangeBakesAgain) {
  const test::ScratchFolder cache;
  LevelOptions options{.cache_folder = cache.path() / "new"};
  for (const std::string_view text : {kSmallGrid, kSmallRamp}) {
    const Level cold = load_bytes(text, options).value();
    const Level warm = load_bytes(text, options).value();
    EXPECT_TRUE(!cold.from_cache && warm.from_cache);
    EXPECT_TRUE(are_identical(cold.mesh, warm.mesh));
    EXPECT_FALSE(
        load_bytes(text, {.radius_m = 0.3F, .cache_folder = options.cache_folder})->from_cache);
  }
  std::string edited(kSmallGrid);
  edited[edited.rfind('.')] = '@';
  EXPECT_FALSE(load_bytes(edited, options)->from_cache);
  options.cell_m = 2;
  EXPECT_FALSE(load_bytes(kSmallGrid, options)->from_cache);
}

TEST(BakeCache, ADamagedBakeIsReplaced) {
  const test::ScratchFolder cache;
  const LevelOptions options{.cache_folder = cache.path()};
  const Level cold = load_bytes(kSmallGrid, options).value();
  const std::filesystem::path file = std::filesystem::directory_iterator(cache.path())->path();
  const std::string whole = test::read_file(file);
  for (std::size_t offset = 0; offset < whole.size(); offset += 19) {
    std::string flipped = whole;
    flipped[offset] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, offset)}) {
      cache.write(file.filename(), damaged);
      ASSERT_FALSE(load_bytes(kSmallGrid, options).value().from_cache);
      ASSERT_EQ(test::read_file(file), whole);
    }
  }
}

TEST(BakeCache, AFolderThatCannotBeWrittenIsHarmless) {
  const test::ScratchFolder folder;
  const LevelOptions options{.cache_folder = folder.write("a file", "") / "below it"};
  EXPECT_TRUE(load_bytes(kSmallGrid, options).ok());
}

TEST(BakeCache, KeepsSixtyFourBakesAndLeavesOtherFilesAlone) {
  const test::ScratchFolder cache;
  const std::filesystem::path other = cache.write("notes.txt", "mine");
  for (int cell = 1; cell <= 70; ++cell) {
    ASSERT_TRUE(load_bytes(kSmallGrid, {.cell_m = 1.0F * cell, .cache_folder = cache.path()}).ok());
  }
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(cache.path())), 65);
  EXPECT_TRUE(exists(other));
}

}  // namespace
}  // namespace townsfolk::nav::checks
