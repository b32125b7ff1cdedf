#pragma once

#include <filesystem>
#include <functional>
#include <optional>

namespace townsfolk::aoi {

// The tightest CPU quota of this process's cgroup and its ancestors, in cores, rounded up. It reads
// cgroups of versions 1 and 2. `process` is the folder that holds `cgroup` and `mountinfo`.
std::optional<int> cpu_quota_cores(const std::filesystem::path& process = "/proc/self");

// The cores that this process may run on, or fewer if its CPU quota is less. It is read once.
int default_thread_count();

// Calls `work`, and limits its parallel loops to default_thread_count() or to the caller's own
// limit, whichever is lower.
void run_within_cpu_quota(const std::function<void()>& work);

}  // namespace townsfolk::aoi
