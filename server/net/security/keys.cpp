#include "server/net/security/keys.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <openssl/rand.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "server/net/security/secret_file.h"

namespace townsfolk::net {
namespace {

constexpr std::string_view kKeyFileMark = "townsfolk-keys ";
constexpr std::string_view kKeyFileHeader = "townsfolk-keys 1";
// RFC 7518 asks for a key as long as the hash.
constexpr std::size_t kKeyBytesMin = 32;
constexpr std::size_t kKeyBytesMax = 512;
constexpr std::size_t kKeysMax = 8;
constexpr std::string_view kHowToMakeAKey = "`townsfolk token --key-file FILE --new-key` makes one";

std::optional<std::string> find_key_fault(const std::string& line) {
  if (line.starts_with(kKeyFileMark)) {
    return fmt::format("this version reads only files marked `{}`", kKeyFileHeader);
  }
  if (!std::ranges::all_of(line, absl::ascii_isgraph)) {
    return fmt::format("a key is a line of printable ASCII with no space; {}", kHowToMakeAKey);
  }
  if (line.size() < kKeyBytesMin || line.size() > kKeyBytesMax) {
    return fmt::format("a key has {} to {} characters; {}", kKeyBytesMin, kKeyBytesMax,
                       kHowToMakeAKey);
  }
  return std::nullopt;
}

absl::StatusOr<Keys> parse_any_keys(std::string_view text, std::string_view source) {
  Keys keys;
  std::istringstream lines{std::string(text)};
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    absl::StripAsciiWhitespace(&line);
    if (line.empty() || line.starts_with('#') || line == kKeyFileHeader) continue;
    std::optional<std::string> fault = find_key_fault(line);
    if (keys.size() == kKeysMax) fault = fmt::format("keep at most {} keys", kKeysMax);
    if (fault)
      return absl::InvalidArgumentError(fmt::format("{}:{}:1: {}", source, number, *fault));
    keys.push_back(line);
  }
  return keys;
}

}  // namespace

absl::StatusOr<Keys> parse_keys(std::string_view text, std::string_view source) {
  absl::StatusOr<Keys> keys = parse_any_keys(text, source);
  if (!keys.ok() || !keys->empty()) return keys;
  return absl::InvalidArgumentError(fmt::format("{} holds no key; {}", source, kHowToMakeAKey));
}

absl::StatusOr<Keys> load_keys(const std::optional<std::filesystem::path>& file) {
  if (!file) {
    // A variable that is set but empty is an error: the key was probably lost, and not left out on
    // purpose.
    const char* const variable = std::getenv(kKeyVariable);
    return variable != nullptr ? parse_keys(variable, kKeyVariable) : Keys();
  }
  const absl::StatusOr<std::string> text = read_secret_file(*file);
  if (text.ok()) return parse_keys(*text, file->string());
  if (!absl::IsNotFound(text.status())) return text.status();
  return absl::NotFoundError(
      fmt::format("{}; {}", std::string(text.status().message()), kHowToMakeAKey));
}

absl::StatusOr<std::size_t> add_new_key(const std::filesystem::path& file) {
  absl::StatusOr<std::string> text = read_secret_file(file);
  if (absl::IsNotFound(text.status())) text = fmt::format("{}\n", kKeyFileHeader);
  if (!text.ok()) return text.status();
  const absl::StatusOr<Keys> old = parse_any_keys(*text, file.string());
  if (!old.ok()) return old.status();
  if (old->size() == kKeysMax) {
    return absl::FailedPreconditionError(fmt::format(
        "{} holds {} keys already: delete the last, which is the oldest", file.string(), kKeysMax));
  }
  std::string random(kKeyBytesMin, '\0');
  if (RAND_priv_bytes(reinterpret_cast<unsigned char*>(random.data()), kKeyBytesMin) != 1) {
    return absl::UnavailableError("the system gave no random numbers");
  }
  if (!text->empty() && !text->ends_with('\n')) *text += '\n';
  const std::size_t header = ('\n' + *text).find(fmt::format("\n{}", kKeyFileHeader));
  const bool header_leads =
      header != std::string::npos && (old->empty() || header < text->find(old->front()));
  text->insert(header_leads ? text->find('\n', header) + 1 : 0,
               absl::BytesToHexString(random) + '\n');
  if (absl::Status status = write_secret_file(file, *text); !status.ok()) return status;
  return old->size() + 1;
}

}  // namespace townsfolk::net
