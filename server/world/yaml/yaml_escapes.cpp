#include "server/world/yaml/yaml_escapes.h"

#include <fmt/core.h>

#include <charconv>
#include <optional>
#include <string_view>

#include "server/world/yaml/yaml_source.h"

namespace townsfolk::world {
namespace {

constexpr std::size_t kUnitEscapeBytes = 6;  // As in \ud83d.
constexpr unsigned kFirstHighSurrogate = 0xd800;
constexpr unsigned kFirstLowSurrogate = 0xdc00;
constexpr unsigned kSurrogatesOfEachKind = 0x400;

// If the text starts with an escaped surrogate of the kind that begins at `first`, returns its
// offset from `first`.
std::optional<unsigned> escaped_surrogate(std::string_view text, unsigned first) {
  if (text.size() < kUnitEscapeBytes || !text.starts_with("\\u")) return std::nullopt;
  unsigned unit = 0;
  std::from_chars(text.data() + 2, text.data() + kUnitEscapeBytes, unit, 16);
  if (unit < first || unit >= first + kSurrogatesOfEachKind) return std::nullopt;
  return unit - first;
}

struct Respelling {
  std::size_t bytes = 0;
  std::string text;  // No longer than `bytes`.
};

// Rewrites the escape that the text starts with, if the parser cannot read it.
std::optional<Respelling> respell_escape(std::string_view text) {
  if (text.starts_with("\\_")) return Respelling{2, "\u00a0"};
  if (text.starts_with("\\N")) return Respelling{2, "\xc2\x85"};
  const auto high = escaped_surrogate(text, kFirstHighSurrogate);
  if (!high) return std::nullopt;
  const auto low = escaped_surrogate(text.substr(kUnitEscapeBytes), kFirstLowSurrogate);
  if (!low) return std::nullopt;
  return Respelling{2 * kUnitEscapeBytes,
                    fmt::format("\\U{:08x}", 0x10000 + *high * kSurrogatesOfEachKind + *low)};
}

// Spaces after the text make up for shorter escapes.
std::string respell_escapes(std::string_view text) {
  std::string respelt;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t kept = std::min<std::size_t>(rest.front() == '\\' ? 2 : 1, rest.size());
    const std::optional<Respelling> escape = respell_escape(rest);
    respelt += escape ? std::string_view(escape->text) : rest.substr(0, kept);
    rest.remove_prefix(escape ? escape->bytes : kept);
  }
  respelt.resize(text.size(), ' ');
  return respelt;
}

}  // namespace

std::string with_supported_escapes(const std::string& text) {
  // Only a parse can tell which backslashes are in double quotes. That parse reads a copy, in which
  // letters stand in for the escapes.
  std::string masked = text;
  for (std::size_t at = text.find('\\'); at != text.npos; at = text.find('\\', at + 1)) {
    if (const auto escape = respell_escape(std::string_view(text).substr(at))) {
      masked.replace(at + 1, escape->bytes - 1, escape->bytes - 1, 'n');
    }
  }
  if (masked == text) return masked;
  const auto scalars = find_scalars(masked);
  // The caller's parse of the copy stops at the same syntax error, and reports it.
  if (!scalars) return masked;
  std::string respelt = text;
  for (const ParsedScalar& scalar : *scalars) {
    const WrittenScalar& written = scalar.written;
    if (written.quote != '"') continue;
    const auto quoted =
        std::string_view(text).substr(written.content, written.end - written.content);
    respelt.replace(written.content, quoted.size(), respell_escapes(quoted));
  }
  return respelt;
}

}  // namespace townsfolk::world
