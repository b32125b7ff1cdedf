#include "server/store/journal/stored_world.h"

#include <fmt/core.h>

#include "server/store/journal/entry_codec.h"
#include "server/world/file/sources.h"

namespace townsfolk::store {

std::string describe_load_failure(const world::LoadResult& loaded, std::string_view what) {
  const world::Diagnostic& first = loaded.diagnostics.errors().front();
  return fmt::format("{} does not load: {}:{}:{}: {}", what, first.file, first.at.line,
                     first.at.column, first.message);
}

std::shared_ptr<const world::World> load_stored_world(const Rules& rules,
                                                      const nav::BakeProgress& progress) {
  return require_world<DamagedState>(world::load_world(*rules.sources, progress),
                                     "the world that it holds");
}

std::string encode_rules(Rules rules) {
  StateStream out;
  serialize(rules, out);
  return {reinterpret_cast<const char*>(out.bytes().data()), out.bytes().size()};
}

Rules decode_rules(std::string_view bytes, std::uint32_t format) {
  require_known_format("it", format);
  Rules rules;
  read_stored(view_of(bytes), format, rules);
  return rules;
}

}  // namespace townsfolk::store
