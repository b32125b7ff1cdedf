#pragma once

#include <algorithm>
#include <string>

namespace townsfolk::cli {

// A name from a world file must not start a line of its own, or send control codes to a terminal.
inline std::string plain_line(std::string line) {
  std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' '; }, ' ');
  return line;
}

}  // namespace townsfolk::cli
