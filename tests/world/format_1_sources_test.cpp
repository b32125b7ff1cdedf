#include "server/world/file/format_1_sources.h"

#include <gmock/gmock.h>

#include "server/world/file/sources.h"
#include "server/world/yaml/yaml.h"

namespace townsfolk::world {
namespace {

using namespace std::string_literals;

base::FileCopies migrated(const base::FileCopies& files) {
  Sources sources{.file = "/town/world", .files = files};
  migrate_format_1_sources(sources);
  return sources.files;
}

TEST(Format1Sources, EachMistakeReadsAsItDidWhenItWasStored) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"a: 'Tis a town\n", "Tis a town "},
      {"a: \"x\r\nb: 1\r\n\r\nc:\r\n  - 2\r\n", "x b: 1\nc: - 2 "},
      {"a: 'Tis\nb: the boys'\nc: 1\n", "Tis b: the boys"},
      {"b:\n\u00a0\u00a0c: 1\na:\u00a0\"x,\u00a0y\u00a0z\"\n", "x, y\u00a0z"},
      {"b: [\u00a0x]\na: &n !Fire in the hall\n", "in the hall"},
      {"a: x\n%b: 'y\n", "x"},
      {R"(a: "x\0\\0")", "x\ufffd\\0"},
      {"\xff\xfe"
       "a\0:\0 \0x\0\n"s,
       "x"}};
  for (const auto& [text, value] : cases) {
    for (const auto& [name, bytes] : migrated({{"world", text}, {"trees/a.YML", text}})) {
      Diagnostics found;
      const auto root = parse_yaml(bytes, name, found);
      ASSERT_EQ(found.text(), "") << text;
      EXPECT_EQ(root->find("a")->text, value);
    }
  }
}

// A start takes the world for a changed one if a stored copy differs from its file.
TEST(Format1Sources, SoundFilesAndLevelsKeepTheirBytes) {
  const base::FileCopies files = {{"world", "\ufeffa: 'it''s\r\nlate'\r\nb: x\u00a0y\r\n"},
                                  {"tree.yaml",
                                   "\xff\xfe"
                                   "a\0:\0 \0x\0"s},
                                  {"tree.xml", "<a b='x,\u00a0y'/>"},
                                  {"level.json", "{\"format\": \"x,\u00a0y\", \"tilewidth\": 1}"},
                                  {"level.bin", "TESM\0 \u00a0'\r\n"s}};
  EXPECT_EQ(migrated(files), files);
}

}  // namespace
}  // namespace townsfolk::world
