#include "base/file.h"

#include <gtest/gtest.h>

#include "tests/support/files.h"

namespace townsfolk::base {
namespace {

TEST(ReadFile, GivesEveryByteUpToTheLimit) {
  const test::ScratchFolder folder;
  const std::string bytes("a\0\r\n\xff", 5);
  const std::filesystem::path file = folder.write("five", bytes);
  EXPECT_EQ(read_file(file, 5).value(), bytes);
  EXPECT_TRUE(absl::IsOutOfRange(read_file(file, 4).status()));
  EXPECT_EQ(read_file(folder.write("empty", ""), 0).value(), "");
}

TEST(ReadFile, RefusesWhatIsNotAFile) {
  const test::ScratchFolder folder;
  EXPECT_TRUE(absl::IsNotFound(read_file(folder.path() / "absent", 5).status()));
  EXPECT_TRUE(absl::IsInvalidArgument(read_file(folder.path(), 5).status()));
}

}  // namespace
}  // namespace townsfolk::base
