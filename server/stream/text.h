#pragma once

#include <string_view>

#include "server/stream/limits.h"

namespace townsfolk::stream {

// At most kTextBytesMax bytes of UTF-8 text, cut between two characters.
inline std::string_view clip(std::string_view text) {
  if (text.size() <= kTextBytesMax) return text;
  std::size_t end = kTextBytesMax;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0) == 0x80) --end;
  return text.substr(0, end);
}

}  // namespace townsfolk::stream
