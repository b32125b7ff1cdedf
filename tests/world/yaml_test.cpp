#include "server/world/yaml.h"

#include <gmock/gmock.h>

#include "server/world/yaml_reader.h"

namespace townsfolk::world {
namespace {

using testing::HasSubstr;

std::string yaml_problems(std::string text) {
  Diagnostics found;
  parse_yaml(std::move(text), "f.yaml", found);
  return found.text();
}

TEST(Yaml, CountsColumnsInCharactersWhateverTheEncoding) {
  const std::string utf16("\xff\xfe{\0\x9c\x98:\0 \0x\0}\0", 14);
  for (const std::string& text :
       {std::string("{颜: x}"), std::string("\xef\xbb\xbf{颜: x}"), utf16}) {
    Diagnostics found;
    const auto root = parse_yaml(text, "f.yaml", found);
    ASSERT_TRUE(root && root->find("颜")) << found.text();
    EXPECT_EQ(root->find("颜")->at, (Position{1, 5}));
  }
}

TEST(Yaml, ReportsARepeatedKey) {
  EXPECT_EQ(yaml_problems("a: 1\r\nb: 2\r\na: 3\r\n"),
            "f.yaml:3:1: 'a' is given twice, first on line 1; keep one of them\n");
}

TEST(Yaml, AMergeGivesWayToTheMapsOwnKeys) {
  Diagnostics found;
  const auto root = parse_yaml("a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}", "f.yaml", found);
  ASSERT_TRUE(found.ok());
  EXPECT_EQ(root->find("b")->find("x")->text, "1");
  EXPECT_EQ(root->find("b")->find("y")->text, "3");
}

TEST(Yaml, RefusesWhatIsPastItsLimits) {
  EXPECT_THAT(yaml_problems(std::string(65, '[') + std::string(65, ']')), HasSubstr("64 levels"));
  EXPECT_THAT(yaml_problems(std::string(1'000'000, '[')), HasSubstr("64 levels"));
  std::string doubling = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) {
    const std::string last = "*a" + std::to_string(i - 1);
    doubling.append("a").append(std::to_string(i)).append(": &a").append(std::to_string(i));
    doubling.append(" [").append(last).append(", ").append(last).append("]\n");
  }
  EXPECT_THAT(yaml_problems(doubling), HasSubstr("more than 1000000 values"));
  EXPECT_THAT(yaml_problems("a: &a [*a]"), HasSubstr("inside itself"));
}

TEST(Yaml, NamesTheCauseOfBrokenText) {
  EXPECT_THAT(yaml_problems("a: [1, 2\nb: 3"), HasSubstr("missing ']'"));
  EXPECT_THAT(yaml_problems("a: caf\xe9"), HasSubstr("1:4: this text is not UTF-8"));
  EXPECT_THAT(yaml_problems("a: 1\n---\nb: 2"), HasSubstr("3:1: a second document"));
  EXPECT_THAT(yaml_problems("# a\n, b: 2"), HasSubstr("2:1: nothing can start with this"));
  EXPECT_THAT(yaml_problems(std::string("PK\3\4\0", 5)), HasSubstr("not a text file"));
}

TEST(Yaml, CopesWithTextCopiedFromAPage) {
  Diagnostics found;
  const auto root = parse_yaml("a:\n\u00a0\u00a0b:\u00a0c\u00a0d", "f.yaml", found);
  ASSERT_TRUE(found.ok()) << found.text();
  EXPECT_EQ(root->find("a")->find("b")->text, "c\u00a0d");
  EXPECT_THAT(yaml_problems("```yaml\na: 1\n```"), HasSubstr("remove the lines of backticks"));
  EXPECT_THAT(yaml_problems("a:\n\tb: 1\n\tc: 2"), HasSubstr("not tabs"));
}

TEST(YamlReader, NumbersAreDecimalAndFinite) {
  Diagnostics found;
  const auto root = parse_yaml("[010, 1_000, 2e3, .nan, .inf, 0x10, 1.5]", "f.yaml", found);
  const YamlReader read("f.yaml", found);
  std::vector<std::int64_t> values;
  for (const YamlNode& item : root->items)
    values.push_back(read.integer(&item, 0, 9999).value_or(-1));
  EXPECT_THAT(values, testing::ElementsAre(10, 1000, 2000, -1, -1, -1, -1));
  EXPECT_EQ(found.error_count(), 4U);
}

TEST(Diagnostics, SuggestsTheNearestNameAndKeepsTextOnOneLine) {
  const std::vector<std::string_view> known = {"radius", "route", "广场"};
  EXPECT_EQ(suggest("raduis", known), "did you mean 'radius'?");
  EXPECT_EQ(suggest("广厂", known), "did you mean '广场'?");
  EXPECT_THAT(suggest("zzzzz", known), HasSubstr("use one of"));
  EXPECT_EQ(quote("a\nb\x1b"), "'a\\x0ab\\x1b'");
}

}  // namespace
}  // namespace townsfolk::world
