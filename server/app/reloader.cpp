#include "server/app/reloader.h"

#include <fmt/core.h>

#include <utility>

#include "server/app/log.h"

namespace townsfolk::app {
namespace {

// The mistake may be that a file is yet to be made, which changes the folder that it is made in.
void add_folders(std::vector<std::filesystem::path>& files) {
  for (std::size_t index = files.size(); index-- > 0;) {
    files.push_back(files[index].parent_path() / ".");
  }
}

}  // namespace

std::string line_of(const world::Diagnostic& fault) {
  return fmt::format("{}:{}:{}: {}", fault.file, fault.at.line, fault.at.column, fault.message);
}

Reloader::Reloader(WorldPointer world, FileWatch::Time read_at, Options options)
    : world_(std::move(world)), options_(std::move(options)) {
  watch_.watch(world_->files, read_at);
}

void log_refused_reload(const ReloadErrors& errors) {
  log_warning("the world was not reloaded, and the town goes on as it was:");
  for (const std::string& line : errors.lines) log_warning(line);
}

void Reloader::look() {
  if (waiting_for_tick_) return;
  if (asked_ != served_ || (options_.watching && watch_.saved())) reload();
}

void Reloader::settle(WorldPointer taken_up) {
  if (taken_up) world_ = std::move(taken_up);
  waiting_for_tick_ = false;
}

ReloadOutcome Reloader::prepare(const WorldPointer& loaded) const {
  const auto edition = Edition::prepare(loaded, options_.for_streams);
  if (!edition.ok()) return {.errors = {{std::string(edition.status().message())}, 1}};
  try {
    return {.edition = *edition, .recovered = options_.recover(*world_, *loaded)};
  } catch (const store::StoreError& error) {
    return {.errors = {{error.what()}, 1}};
  }
}

void Reloader::reload() {
  const FileWatch::Time read_at = FileWatch::Time::clock::now();
  served_ = asked_;
  const world::LoadResult result = options_.load(world_);
  ReloadOutcome outcome = result.world
                              ? prepare(result.world)
                              : ReloadOutcome{.errors = {{}, result.diagnostics.error_count()}};
  outcome.asked_through = served_;

  std::vector<std::filesystem::path> files = (outcome.edition ? result.world : world_)->files;
  for (const world::Diagnostic& fault : result.diagnostics.errors()) {
    outcome.errors.lines.push_back(line_of(fault));
    // It may be one that the running world does not have.
    files.emplace_back(fault.file);
  }
  if (!outcome.edition) add_folders(files);
  watch_.watch(files, read_at);

  for (const world::Diagnostic& fault : result.diagnostics.warnings()) log_warning(line_of(fault));
  if (!outcome.edition) log_refused_reload(outcome.errors);
  waiting_for_tick_ = outcome.edition != nullptr;
  options_.finished(std::move(outcome));
}

}  // namespace townsfolk::app
