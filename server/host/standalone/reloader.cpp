#include "server/host/standalone/reloader.h"

#include <fmt/core.h>

#include <tuple>
#include <utility>

#include "server/world/file/sources.h"

namespace townsfolk::host {
namespace {

bool have_same_sources(const world::World& one, const world::World& other) {
  const auto compared = [](const world::Sources& sources) {
    return std::tie(sources.file, sources.files, sources.npcs, sources.seed, sources.policy);
  };
  return compared(*one.sources) == compared(*other.sources);
}

}  // namespace

std::string line_of(const world::Diagnostic& diagnostic) {
  return fmt::format("{}:{}:{}: {}", diagnostic.file, diagnostic.at.line, diagnostic.at.column,
                     diagnostic.message);
}

void log_reload_report(const sim::Simulation& town, const store::Log& log) {
  const auto& report = town.reload_report();
  log.info(fmt::format("NPCs kept: {}, added: {}, dropped: {}", report.kept, report.added,
                       report.dropped));
  for (const std::string& line : report.lines) log.info(line);
}

Reloader::Reloader(const Host& host, const TownOptions& options, FileStore& store,
                   WorldPointer world, stream::Options stream_options)
    : host_(host),
      options_(options),
      store_(store),
      stream_options_(std::move(stream_options)),
      world_(std::move(world)) {}

void Reloader::log_refusal(const ReloadResult& result) const {
  const store::Log& log = host_.environment().log;
  log.warning("the world was not reloaded, and the town goes on as it was:");
  for (const std::string& line : result.errors) log.warning(line);
}

Reloader::Prepared Reloader::prepare(const world::LoadResult& read) const {
  if (!read.world) return {{.error_count = read.diagnostics.error_count()}};
  const bool unchanged = have_same_sources(*world_, *read.world);
  const auto loaded = LoadedWorld::prepare(unchanged ? world_ : read.world, stream_options_);
  if (!loaded.ok()) return {{nullptr, {std::string(loaded.status().message())}, 1}};
  if (unchanged) return {{*loaded}};
  try {
    // g++ 12 destroys a nested aggregate twice if a later member's initializer throws.
    store::Recovered recovered =
        store_.copies().recover(*world_, *read.world, host_.simulation_options());
    return {{*loaded}, std::move(recovered)};
  } catch (const store::StoreError& error) {
    return {{nullptr, {error.what()}, 1}};
  }
}

std::optional<std::vector<std::filesystem::path>> Reloader::load_if_requested() {
  if (pending_ || requested_ == served_) return std::nullopt;
  served_ = requested_;
  const world::LoadResult read = options_.reload_world(world_, store_.copies().inventories());
  Prepared prepared = prepare(read);
  ReloadResult& result = prepared.result;
  result.last_request = served_;

  std::vector<std::filesystem::path> files = (result.loaded ? read.world : world_)->files;
  for (const world::Diagnostic& error : read.diagnostics.errors()) {
    result.errors.push_back(line_of(error));
    // The error may be in a file that the running world does not use.
    files.emplace_back(error.file);
  }
  for (const world::Diagnostic& warning : read.diagnostics.warnings()) {
    host_.environment().log.warning(line_of(warning));
  }
  if (!result.loaded) {
    log_refusal(result);
    // A file may be missing. Creating it changes its folder, so the folders are watched too.
    for (std::size_t index = files.size(); index-- > 0;) {
      files.push_back(files[index].parent_path() / ".");
    }
  }
  pending_ = result.loaded != nullptr;
  prepared_.put(std::move(prepared));
  return files;
}

void Reloader::change_world(PacedSimulation& town, ReloadResult& result,
                            store::Recovered recovered) {
  try {
    recovered.state = store_.keep_copy(town.simulation(), *result.loaded->world);
  } catch (const store::StoreError& error) {
    result = {nullptr, {error.what()}, 1, result.last_request};
    return log_refusal(result);
  }
  world_ = result.loaded->world;
  town.reload(world_, std::move(recovered));
  log_reload_report(town.simulation(), host_.environment().log);
}

std::vector<ReloadResult> Reloader::apply(PacedSimulation& town) {
  std::vector<ReloadResult> results;
  for (Prepared& prepared : prepared_.take_all()) {
    ReloadResult& result = results.emplace_back(std::move(prepared.result));
    if (!result.loaded) continue;
    if (result.loaded->world == world_) {
      // Clients still get the new stream that every reload promises them.
      town.show_everyone();
      host_.environment().log.info("the world's files have not changed, so the town runs on");
    } else {
      change_world(town, result, std::move(prepared.recovered));
    }
    pending_ = false;
  }
  return results;
}

}  // namespace townsfolk::host
