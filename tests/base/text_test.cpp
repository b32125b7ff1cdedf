#include "base/text.h"

#include <gmock/gmock.h>

namespace townsfolk::base {
namespace {

using namespace std::string_literals;

TEST(DecodeText, EachMarkedEncodingGivesTheSameText) {
  for (const std::string& bytes :
       {"x😀"s, "\ufeffx😀"s, "\ufeff\ufeffx😀"s, "\xff\xfex\0\x3d\xd8\0\xde"s,
        "\xfe\xff\0x\xd8\x3d\xde\0"s, "\xff\xfe\0\0x\0\0\0\0\xf6\x01\0"s}) {
    EXPECT_EQ(decode_text(bytes).value(), "x😀");
  }
  EXPECT_EQ(decode_text("").value(), "");
  EXPECT_EQ(decode_text("\xff\xfe").value(), "");
}

TEST(DecodeText, BytesWithNoMarkAreLeftAlone) {
  for (const std::string& bytes : {"caf\xe9"s, "TESM\0\xff\r\n"s, "+/v8-"s}) {
    EXPECT_EQ(decode_text(bytes).value(), bytes);
  }
}

TEST(DecodeText, HalfACharacterIsRefusedWithItsLine) {
  for (const std::string& half : {"y"s, "\x3d\xd8"s, "\0\xde"s}) {
    const std::string bytes = "\xff\xfex\0\n\0"s + half;
    EXPECT_THAT(std::string(decode_text(bytes).status().message()),
                testing::StartsWith("line 2 has a broken character"));
    EXPECT_EQ(decode_text(bytes, BrokenCharacters::kSkip).value(), "x\n");
  }
}

TEST(IsUtf8, TakesOnlyWholeCharactersInTheirShortestForm) {
  for (const std::string& text : {""s, "a\0é镇😀\uffff"s}) EXPECT_TRUE(is_utf8(text));
  for (const char* text :
       {"caf\xe9", "\xc0\x80", "\xed\xa0\xbd", "\xf4\x90\x80\x80", "x\xe9\x95"}) {
    EXPECT_FALSE(is_utf8(text));
  }
}

}  // namespace
}  // namespace townsfolk::base
