#include "server/store/recording/recording_parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "server/store/journal/log_file.h"

namespace townsfolk::store {
namespace {

// Recordings of format 1 were made with no limit, and their users expect them to stay.
constexpr std::uint32_t kFirstFormatWithParts = 2;

std::filesystem::path part_path(const std::filesystem::path& file, std::uint64_t number) {
  return fmt::format("{}.{}", file.string(), number);
}

std::vector<std::uint64_t> part_numbers(const std::filesystem::path& file) {
  const std::filesystem::path folder = absolute(file).parent_path();
  return numbered_files(folder, file.filename().string() + '.',
                        [&](std::uint64_t number) { return part_path(file, number); });
}

bool is_a_part(const std::filesystem::path& file) {
  try {
    return LogReader(file, kRecordingSignature).format() >= kFirstFormatWithParts;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

std::filesystem::path set_part_aside(const std::filesystem::path& file) {
  if (std::error_code error; file_size(file, error) == 0 || error) return {};
  const std::vector<std::uint64_t> numbers = part_numbers(file);
  std::filesystem::path aside = part_path(file, numbers.empty() ? 1 : numbers.back() + 1);
  rename_file(file, aside);
  return aside;
}

void delete_old_parts(const std::filesystem::path& file, std::uint64_t bytes_max) {
  std::vector<std::uint64_t> newest_first = part_numbers(file);
  std::ranges::reverse(newest_first);
  std::uint64_t bytes = 0;
  for (const std::uint64_t number : newest_first) {
    const std::filesystem::path part = part_path(file, number);
    if (!is_a_part(part)) continue;
    const bool is_newest = bytes == 0;
    std::error_code error;
    if (const std::uint64_t size = file_size(part, error); !error) bytes += size;
    if (!is_newest && bytes > bytes_max) remove(part, error);
  }
}

}  // namespace townsfolk::store
