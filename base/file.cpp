#include "base/file.h"

#include <absl/strings/str_cat.h>

#include <cerrno>
#include <fstream>

namespace townsfolk::base {
namespace {

absl::Status unreadable(std::error_code cause) {
  return absl::UnavailableError(
      absl::StrCat("it cannot be read: ", cause.message(), "; check the path and its permissions"));
}

}  // namespace

absl::StatusOr<std::string> read_file(const std::filesystem::path& file, std::size_t bytes_max) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(file, error);
  if (status.type() == std::filesystem::file_type::not_found) {
    return absl::NotFoundError("there is no such file, so it cannot be read; check the path");
  }
  if (!error && !is_regular_file(status)) {
    return absl::InvalidArgumentError(
        "it is a folder or a device, and not a regular file; give the path of a file");
  }
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) return unreadable(error);
  if (size > bytes_max) {
    return absl::OutOfRangeError(absl::StrCat("it is ", size, " bytes, and the limit is ",
                                              static_cast<double>(bytes_max) / (1 << 20),
                                              " MiB; make it smaller"));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    return unreadable({errno, std::generic_category()});
  }
  return bytes;
}

}  // namespace townsfolk::base
