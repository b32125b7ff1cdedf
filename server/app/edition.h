#pragma once

#include <absl/status/statusor.h>

#include <memory>

#include "server/app/outline.h"
#include "server/stream/stream.h"
#include "server/world/world.h"

namespace townsfolk::app {

// One reading of the world's files, with all that clients are served from.
struct Edition {
  // It takes a while for a large world, and any thread may call it.
  static absl::StatusOr<std::shared_ptr<Edition>> prepare(std::shared_ptr<const world::World> world,
                                                          const stream::Options& options) {
    auto edition = std::make_shared<Edition>();
    edition->info = world::describe_for_clients(*world);
    edition->outline = trace_outline(*world->mesh);
    edition->world = std::move(world);
    auto stream = stream::Stream::create(edition->info, options);
    if (!stream.ok()) return stream.status();
    edition->stream = *std::move(stream);
    return edition;
  }

  std::shared_ptr<const world::World> world;
  proto::WorldInfo info;
  Outline outline;
  // Until the server takes it. It reads `info`.
  std::unique_ptr<stream::Stream> stream;
};

}  // namespace townsfolk::app
