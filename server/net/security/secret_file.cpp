#include "server/net/security/secret_file.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/text.h"

namespace townsfolk::net {
namespace {

constexpr std::size_t kSecretFileBytesMax = 65'536;
constexpr std::size_t kHarmlessNameBytesMax = 31;
constexpr std::size_t kSuffixBytesMax = 6;

absl::Status file_failure(std::string_view verb, const std::filesystem::path& file, int error) {
  const std::string message =
      fmt::format("cannot {} {}: {}", verb, safe_file_name(file), std::strerror(error));
  return error == ENOENT ? absl::NotFoundError(message) : absl::UnavailableError(message);
}

}  // namespace

std::string safe_file_name(const std::filesystem::path& file) {
  std::error_code ignored;
  const bool in_a_folder = is_directory(file.parent_path(), ignored);
  const bool has_suffix =
      file.has_extension() && file.extension().native().size() <= kSuffixBytesMax;
  if (file.native().size() <= kHarmlessNameBytesMax || has_suffix || in_a_folder ||
      exists(file, ignored)) {
    return file.string();
  }
  return "the file (its name is not shown, in case it is the secret itself)";
}

absl::StatusOr<std::string> read_secret_file(const std::filesystem::path& file) {
  std::FILE* const input = std::fopen(file.c_str(), "rbe");
  if (input == nullptr) return file_failure("read", file, errno);
  std::string text(kSecretFileBytesMax + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), input));
  const int error = std::ferror(input) != 0 ? errno : 0;
  std::fclose(input);
  if (error != 0) return file_failure("read", file, error);
  if (text.size() > kSecretFileBytesMax) {
    return absl::InvalidArgumentError(
        fmt::format("{} has over 64 KB: is it the right file?", file.string()));
  }
  const absl::StatusOr<std::string> decoded = base::decode_text(std::move(text));
  if (!decoded.ok() || decoded->find('\0') != std::string::npos) {
    return absl::InvalidArgumentError(
        fmt::format("{} is not plain text: save it as ASCII or UTF-8", file.string()));
  }
  return base::with_lf_line_ends(*decoded);
}

absl::Status write_secret_file(const std::filesystem::path& file, std::string_view text) {
  // A link stays a link, and what it points to is replaced.
  std::error_code unresolved;
  const std::filesystem::path target = weakly_canonical(file, unresolved);
  if (unresolved) return file_failure("write", file, unresolved.value());
  std::string draft = target.string() + ".XXXXXX";
  const int output = mkstemp(draft.data());
  if (output < 0) return file_failure("write", file, errno);
  // A server that could read the old file must be able to read the new.
  struct stat old{};
  const bool written =
      (stat(target.c_str(), &old) != 0 || (fchown(output, old.st_uid, old.st_gid) == 0 &&
                                           fchmod(output, old.st_mode & ACCESSPERMS) == 0)) &&
      write(output, text.data(), text.size()) == std::ssize(text) && fsync(output) == 0 &&
      std::rename(draft.c_str(), target.c_str()) == 0;
  const int error = errno;
  close(output);
  if (written) return absl::OkStatus();
  unlink(draft.c_str());
  return file_failure("write", file, error);
}

}  // namespace townsfolk::net
