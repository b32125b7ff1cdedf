#pragma once

#include <vector>

#include "server/net/http/static_file.h"

namespace townsfolk::viewer {

// The page and all that it loads. embed.js writes the definition.
std::vector<net::StaticFile> files();

}  // namespace townsfolk::viewer
