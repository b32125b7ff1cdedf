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

void Reloader::look() {
  if (asked_ != served_ || (options_.watching && watch_.saved())) reload();
}

void Reloader::reload() {
  const FileWatch::Time read_at = FileWatch::Time::clock::now();
  served_ = asked_;
  const world::LoadResult result = options_.load(world_);
  ReloadErrors errors{{}, result.diagnostics.error_count()};
  if (result.world) {
    const auto edition = Edition::prepare(result.world, options_.for_streams);
    if (edition.ok()) {
      world_ = result.world;
      options_.finished({*edition, {}, served_});
    } else {
      errors = {{std::string(edition.status().message())}, 1};
    }
  }

  std::vector<std::filesystem::path> files = world_->files;
  for (const world::Diagnostic& fault : result.diagnostics.errors()) {
    errors.lines.push_back(line_of(fault));
    // It may be one that the running world does not have.
    files.emplace_back(fault.file);
  }
  if (errors.count > 0) add_folders(files);
  watch_.watch(files, read_at);

  for (const world::Diagnostic& fault : result.diagnostics.warnings()) log_warning(line_of(fault));
  if (errors.count == 0) return;
  log_warning("the world was not reloaded, and the town goes on as it was:");
  for (const std::string& line : errors.lines) log_warning(line);
  options_.finished({nullptr, std::move(errors), served_});
}

}  // namespace townsfolk::app
