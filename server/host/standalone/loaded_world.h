#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "server/host/answers/outline.h"
#include "server/stream/stream.h"
#include "server/world/rules/world.h"

namespace townsfolk::host {

using WorldPointer = std::shared_ptr<const world::World>;

// One version of a world, with everything that clients are served from.
struct LoadedWorld {
  // This is slow for a large world. Any thread may call it.
  static absl::StatusOr<std::shared_ptr<LoadedWorld>> prepare(WorldPointer world,
                                                              const stream::Options& options) {
    auto loaded = std::make_shared<LoadedWorld>();
    loaded->info = world::describe_for_clients(*world);
    loaded->outline = trace_outline(*world->mesh);
    loaded->world = std::move(world);
    auto stream = stream::Stream::create(loaded->info, options);
    if (!stream.ok()) return stream.status();
    loaded->stream = *std::move(stream);
    return loaded;
  }

  WorldPointer world;
  proto::WorldInfo info;
  Outline outline;
  // A stream that reads `info`. Null once the StreamSink has taken it.
  std::unique_ptr<stream::Stream> stream;
};

// The result of reading a world's files again.
struct ReloadResult {
  // Null if there were errors.
  std::shared_ptr<LoadedWorld> loaded;
  std::vector<std::string> errors;
  // There may be more errors than are listed.
  std::size_t error_count = 0;
  // The number of the last request for a reload that came before the files were read.
  std::uint64_t last_request = 0;
};

}  // namespace townsfolk::host
