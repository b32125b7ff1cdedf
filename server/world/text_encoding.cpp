#include "server/world/text_encoding.h"

#include <absl/strings/str_replace.h>

#include <boost/locale/encoding_utf.hpp>

namespace townsfolk::world {
namespace {

std::string from_utf16(std::string_view bytes, bool little_endian) {
  std::u16string units;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const auto first = static_cast<unsigned char>(bytes[i]);
    const auto second = static_cast<unsigned char>(bytes[i + 1]);
    units += static_cast<char16_t>(little_endian ? second << 8 | first : first << 8 | second);
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

}  // namespace

bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (const auto* next = text.begin(); next != text.end();) {
    const utf::code_point letter = utf::utf_traits<char>::decode(next, text.end());
    if (letter == utf::illegal || letter == utf::incomplete) return false;
  }
  return true;
}

std::string to_plain_utf8(std::string bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    bytes = from_utf16(bytes, bytes.front() == '\xff');
  }
  while (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  return absl::StrReplaceAll(bytes, {{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}});
}

}  // namespace townsfolk::world
