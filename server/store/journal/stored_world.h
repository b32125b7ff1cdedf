#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "server/store/records/entry.h"
#include "server/world/load.h"

// A world that is loaded from the copies of its files in a save, a journal or a cluster.
namespace townsfolk::store {

// Gives "WHAT does not load: FILE:LINE:COLUMN: MESSAGE" for the first error.
std::string describe_load_failure(const world::LoadResult& loaded, std::string_view what);

// Gives the world, or throws an Error that says why there is none.
template <typename Error>
std::shared_ptr<const world::World> require_world(world::LoadResult loaded, std::string_view what) {
  if (!loaded.world) throw Error(describe_load_failure(loaded, what));
  return std::move(loaded.world);
}

// Throws DamagedState.
std::shared_ptr<const world::World> load_stored_world(const Rules& rules,
                                                      const nav::BakeProgress& progress = {});

// Gives the bytes in kFormat.
std::string encode_rules(Rules rules);
// Throws DamagedState, or StoreError for a format that is newer than kFormat.
Rules decode_rules(std::string_view bytes, std::uint32_t format);

}  // namespace townsfolk::store
