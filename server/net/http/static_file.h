#pragma once

#include <string_view>

namespace townsfolk::net {

// A file that is part of the program, for the HTTP port to serve.
struct StaticFile {
  std::string_view path;
  std::string_view content_type;
  std::string_view bytes;
};

}  // namespace townsfolk::net
