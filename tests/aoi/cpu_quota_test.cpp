#include "aoi/cpu_quota.h"

#include <gtest/gtest.h>

#include <string>

#include "tests/support/files.h"

namespace townsfolk::aoi {
namespace {

// A folder that stands for both /proc/self and /sys/fs/cgroup.
class CpuQuota : public ::testing::Test {
 protected:
  void write(const char* file, const std::string& text) { folder_.write(file, text); }
  std::string mount(const std::string& root, const char* name, const char* type_and_options) {
    return "37 36 0:33 " + root + ' ' + (folder_.path() / name).string() + " rw shared:9 - " +
           type_and_options + '\n';
  }
  std::optional<int> cores() { return cpu_quota_cores(folder_.path()); }

 private:
  test::ScratchFolder folder_;
};

TEST_F(CpuQuota, InVersion2TheTightestAncestorCountsAndIsRoundedUp) {
  EXPECT_EQ(cores(), std::nullopt);
  write("cgroup", "0::/games.slice/town.service\n");
  write("mountinfo", mount("/", "all", "cgroup2 cgroup2 rw"));
  write("all/games.slice/town.service/cpu.max", "max 100000\n");
  EXPECT_EQ(cores(), std::nullopt);
  write("all/games.slice/cpu.max", "250000 100000\n");
  EXPECT_EQ(cores(), 3);
  write("all/games.slice/town.service/cpu.max", "10000 100000\n");
  EXPECT_EQ(cores(), 1);
}

TEST_F(CpuQuota, InAContainerOfVersion2ItIsAtTheRoot) {
  write("cgroup", "0::/\n");
  write("mountinfo", mount("/", "all", "cgroup2 cgroup rw,nsdelegate"));
  write("all/cpu.max", "400000 100000\n");
  EXPECT_EQ(cores(), 4);
}

TEST_F(CpuQuota, InVersion1AContainerSeesOnlyItsOwnPartOfTheTree) {
  write("cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/\n");
  write("mountinfo", mount("/other", "set", "cgroup cgroup rw,cpuset") +
                         mount("/docker/abc", "cpu", "cgroup cgroup rw,cpu,cpuacct") +
                         mount("/", "unified", "cgroup2 cgroup2 rw"));
  write("cpu/cpu.cfs_period_us", "50000\n");
  write("cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cores(), std::nullopt);
  write("cpu/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(cores(), 2);
}

}  // namespace
}  // namespace townsfolk::aoi
