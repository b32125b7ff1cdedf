#include "aoi/cpu_quota.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace townsfolk::aoi {
namespace {

using Words = std::vector<std::string>;

bool lists_cpu(const std::string& controllers) {
  return absl::StrContains("," + controllers + ",", ",cpu,");
}

// Each line is `ID:CONTROLLERS:PATH`, and version 2 lists no controllers. See cgroups(7).
std::filesystem::path own_cgroup(const std::filesystem::path& process, bool version_2) {
  std::ifstream file(process / "cgroup");
  for (std::string line; std::getline(file, line);) {
    const Words fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() < 3) continue;
    if (version_2 ? fields[1].empty() : lists_cpu(fields[1])) return fields[2];
  }
  return {};
}

// Returns the quota in cores, or infinity if there is none ("max" in version 2, -1 in version 1).
double quota_of_cgroup(const std::filesystem::path& folder, bool version_2) {
  double quota_us = 0;
  double period_us = 0;
  if (version_2) {
    std::ifstream(folder / "cpu.max") >> quota_us >> period_us;
  } else {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota_us;
    std::ifstream(folder / "cpu.cfs_period_us") >> period_us;
  }
  return quota_us > 0 && period_us > 0 ? quota_us / period_us : HUGE_VAL;
}

// The line is `ID PARENT DEVICE ROOT MOUNT_POINT ... - TYPE SOURCE OPTIONS`. See proc(5).
double quota_under_mount(const std::filesystem::path& process, const std::string& line) {
  const Words fields = absl::StrSplit(line, ' ');
  if (fields.size() < 10) return HUGE_VAL;
  const std::string& type = fields[fields.size() - 3];
  const bool version_2 = type == "cgroup2";
  if (!version_2 && (type != "cgroup" || !lists_cpu(fields.back()))) return HUGE_VAL;
  // A container may see only its own part of the tree, from ROOT down.
  const std::filesystem::path below = own_cgroup(process, version_2).lexically_relative(fields[3]);
  if (below.empty() || *below.begin() == "..") return HUGE_VAL;
  std::filesystem::path folder = fields[4];
  double cores = quota_of_cgroup(folder, version_2);
  for (const std::filesystem::path& name : below) {
    cores = std::min(cores, quota_of_cgroup(folder /= name, version_2));
  }
  return cores;
}

}  // namespace

std::optional<int> cpu_quota_cores(const std::filesystem::path& process) {
  double cores = HUGE_VAL;
  std::ifstream mounts(process / "mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    cores = std::min(cores, quota_under_mount(process, line));
  }
  if (cores > INT_MAX) return std::nullopt;
  return static_cast<int>(std::ceil(cores));
}

int default_thread_count() {
  static const int count =
      std::min(tbb::info::default_concurrency(), cpu_quota_cores().value_or(INT_MAX));
  return count;
}

void run_within_cpu_quota(const std::function<void()>& work) {
  tbb::task_arena(std::min(tbb::this_task_arena::max_concurrency(), default_thread_count()))
      .execute(work);
}

}  // namespace townsfolk::aoi
