#include "server/world/yaml/yaml.h"

#include <gmock/gmock.h>

#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::world {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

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

TEST(Yaml, AnUnclosedQuoteIsReportedWhereItOpens) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"map: {size: [50, 50]}\nplaces: []\nname: 'Tis a town\npeople: [{role: r}]\n", "3:7"},
      {"a: 1\nb: \"x\nc: 2\n", "2:4"},
      {"a: 1\nb: 'x", "2:4"},
      {"a: 1\nb: 'x\n", "2:4"},
      {"a: 1\r\nb: 'it''s\r\nc: 2", "2:4"},
      {"a: 1\nb: \"C:\\\"\nc: 2\n", "2:4"},
      {"a: 1\nb: \"x\nc: maps\\q\n", "2:4"},
      {"a: 1\nb: &name !!str 'x\nc: 2\n", "2:16"},
      {"a: 1\n'b: 2\nc: 3\n", "2:1"},
      {"a: 1\nb: 'x\n---\nc: 2\n", "2:4"},
      {"- {a: it's}\n- {a: 'x, b: 1}\n- {a: y}\n", "2:7"},
      {"{\"a\": 1,\n \"b\": \"x\n}\n", "2:7"}};
  for (const auto& [text, place] : cases) {
    EXPECT_THAT(yaml_problems(text), StartsWith("f.yaml:" + place + ": this quote is never closed"))
        << text;
  }
}

TEST(Yaml, AStrayQuoteThatALaterOneClosesIsReportedWhereItOpens) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"a: 'Tis\nb: 1\nc: the boys'\nd: 2\n", "1:4: this quote is not closed until line 3"},
      {"a: 'Tis\nb: 1\nc: it's late\n", "1:4: this quote is not closed until line 3"},
      {"a: 'Tis\nb: 1\nc: 'x: y'\n", "1:4: this quote is not closed until line 3"},
      {"a: 'Tis\n# for the boys'\n", "1:4: this quote is not closed until line 2"},
      {"- 'Tis\n- boys'\n", "1:3: this quote is not closed until line 2"},
      {"- say: 'Tis\n  to: boys'\n", "1:8: this quote is not closed until line 2"},
      {"- {a: 'Tis}\n- {a: boys'}\n", "1:7: this quote is not closed until line 2"},
      {"a: [{b: 1, c: 'Tis}]\nd: boys'}]\n", "1:15: this quote is not closed until line 2"},
      {"a: [\n  {b: 'Tis},\n  {b: boys'}]\n", "2:7: this quote is not closed until line 3"},
      {"a: 'Tis\n  late, it's dark\n", "1:4: this quote is closed on line 2, but more"},
      {"{\"a\": \"x,\n \"b\": 1}\n", "1:7: this quote is closed on line 2, but more"}};
  for (const auto& [text, report] : cases) {
    EXPECT_THAT(yaml_problems(text), StartsWith("f.yaml:" + report)) << text;
  }
}

TEST(Yaml, NothingElseIsDroppedWithoutAnError) {
  using namespace std::string_literals;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"a: 1\nsay: !Fire in the hall\n", "2:6: YAML would drop '!Fire' as a tag"},
      {"say: ! Look out\n", "1:6: YAML would drop '!' as a tag"},
      {"a: 1\n%b: 2\n", "2:1: YAML would drop this line"},
      {"a: \"maps\\01.map\"\n", "1:4: this text has an escape for NUL"},
      {"a: 1\nb: x\0y\n"s, "2:5: this is not a text file"},
      {"a: 1\n...\nb: 2\n", "3:1: a second document"},
      {"a: \"\\ud83d x\"\n", "both halves of a surrogate pair"},
      {"a: \"\\ude00\\ud83d\"\n", "both halves of a surrogate pair"},
      {"\xff\xfe"
       "a\0:\0\n\0\x3d\xd8x\0"s,
       "line 2 has a broken character"},
      {"\xff\xfe"
       "a\0:\0 \0x"s,
       "line 1 has a broken character"}};
  for (const auto& [text, report] : cases) EXPECT_THAT(yaml_problems(text), HasSubstr(report));
}

TEST(Yaml, TextComesThroughAsItIsWritten) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"a: \"Oui,\u00a0dit-il\u00a0:\u00a0non -\u00a0 \u00a0\"",
       "Oui,\u00a0dit-il\u00a0:\u00a0non -\u00a0 \u00a0"},
      {"a: '\u00a0x,\u00a0y'", "\u00a0x,\u00a0y"},
      {"a: |\n  \u00a0x:\u00a0y\n", "\u00a0x:\u00a0y\n"},
      {"a: Oui,\u00a0toi\u00a0!", "Oui,\u00a0toi\u00a0!"},
      {"a: \"x\u0085y\u2028z\u2029\"", "x\u0085y\u2028z\u2029"},
      {"a: x\u0085y\u2028z", "x\u0085y\u2028z"},
      {R"(a: "\_\N\xa0\\_")", "\u00a0\u0085\u00a0\\_"},
      {R"({"b":"\ud83d\ude00","a":"\uD83D\uDE00\/\ud840\udc00"})", "😀/𠀀"},
      {R"(a: '\ud83d\ude00\_')", R"(\ud83d\ude00\_)"},
      {R"(a: say("\ud83d\ude00"))", R"(say("\ud83d\ude00"))"},
      {R"(a: "\\ud83d\\ude00")", R"(\ud83d\ude00)"},
      {"\t{\n\t\"a\":\t\"x\"\n}\n\t", "x"},
      {"a: it's 6\" tall # 'so\nb: 1\n", "it's 6\" tall"},
      {"a: 'it''s\n  note: late'\n", "it's note: late"},
      {"a:\n  'Hear\n  this: now'\n", "Hear this: now"},
      {"a: \"Hear\nthis,\n% of you\"\n", "Hear this, % of you"},
      {"{b: ['x\n    y'], a: 'Hear\n    this: now'}\n", "Hear this: now"},
      {"{b: x\n% y, a: z}\n", "z"},
      {"a: >-\n  'Tis\n  late\n", "'Tis late"},
      {"%YAML 1.2\n---\na: !!str 6:00\n...\n", "6:00"},
      {"# caf\xe9\nb: &名 x\na: *名\n", "x"}};
  for (const auto& [text, value] : cases) {
    Diagnostics found;
    const auto root = parse_yaml(text, "f.yaml", found);
    ASSERT_EQ(found.text(), "") << text;
    EXPECT_EQ(root->find("a")->text, value);
  }
}

TEST(Yaml, ASurrogatePairMovesNoPosition) {
  EXPECT_THAT(yaml_problems(R"({"a":"\ud83d\ude00\_","a":1})"), HasSubstr("1:23: 'a' is given"));
  EXPECT_THAT(yaml_problems("a: \"\\ud83d\\ude00\"\nb: @"), HasSubstr("2:4: not valid YAML"));
}

TEST(Yaml, NamesWhatIsWrongWithTextCopiedFromAPage) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"a:\n\u00a0\u00a0b: c", "2:1"}, {"a:\u00a0x\nb: 1", "1:3"},
      {"a:\n  -\u00a0x\n", "2:4"},     {"a: [x,\u00a0y]", "1:7"},
      {"a: x \u00a0# note\n", "1:6"},  {"a: 1\n\u00a0\nb: 2\n", "2:1"}};
  for (const auto& [text, place] : cases) {
    EXPECT_THAT(yaml_problems(text), StartsWith("f.yaml:" + place + ": this is a no-break space"))
        << text;
  }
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
