// How a Service comes by its town: a new one, or the one that was saved.
#include <fmt/core.h>

#include <utility>

#include "cognition/schedule/time_text.h"
#include "server/app/example_town.h"
#include "server/app/log.h"
#include "server/app/service.h"
#include "server/world/sources.h"

namespace townsfolk::app {
namespace {

constexpr std::string_view kMendTheWorld = "nothing was started: mend the world file";

// Nobody is connected any more.
std::vector<proto::Command> remove_every_avatar(const sim::Simulation& town) {
  std::vector<proto::Command> commands;
  for (const proto::PlaceAvatar& avatar : town.avatars()) {
    commands.emplace_back(proto::RemoveAvatar{avatar.avatar});
  }
  return commands;
}

}  // namespace

absl::Status Service::start() {
  try {
    return start_or_throw();
  } catch (const store::StoreError& error) {
    return absl::FailedPreconditionError(error.what());
  }
}

absl::Status Service::start_or_throw() {
  const FileWatch::Time read_at = FileWatch::Time::clock::now();
  keeping_.emplace(options_.keeping, [this](std::vector<Reply> kept) {
    host_.post([this, replies = std::move(kept)] { send_kept(replies); });
  });
  WorldPointer world;
  town_.emplace([&](const sim::Options& options) { return make_town(options, world); },
                options_.simulation, host_.now_us);
  const sim::Simulation& first = town_->simulation();
  const bool restored = first.current_tick() > 0;
  const bool changed = restored && !fits_the_options(keeping_->save_manager()->metadata().rules);
  const auto recover = [this](const world::World& running, const world::World& next) {
    return keeping_->copies().recover(running, next, options_.simulation);
  };
  store::Recovered recovered;
  if (changed) {
    world::LoadResult loaded = load_changed_world(world);
    for (const auto faults : {loaded.diagnostics.errors(), loaded.diagnostics.warnings()}) {
      for (const world::Diagnostic& fault : faults) log_warning(line_of(fault));
    }
    if (!loaded.world) return absl::InvalidArgumentError(std::string(kMendTheWorld));
    recovered = recover(*world, *loaded.world);
    world = std::move(loaded.world);
  }
  absl::Status same_town = check_same_town(first.world().sources->file, options_.world_file);
  if (changed && !same_town.ok()) return same_town;
  const stream::Options for_streams = stream_options();
  auto edition = Edition::prepare(world, for_streams);
  if (!edition.ok()) return edition.status();

  if (changed) {
    log_info("the world's files or the options have changed since the save");
    keeping_->keep_copy(first, *world);
  }
  keeping_->begin(first, options_.simulation);
  if (keeping_->save_manager() != nullptr || !options_.keeping.record_file.empty()) {
    town_->report_to(*keeping_);
  }
  if (restored) go_on_from_save(changed ? world : nullptr, std::move(recovered));
  reloader_.emplace(
      std::move(world), read_at,
      Reloader::Options{
          options_.watch, for_streams,
          [this](WorldPointer running) { return load_changed_world(std::move(running)); }, recover,
          [this](ReloadOutcome outcome) { reloads_.put(std::move(outcome)); }});
  open(*std::move(edition), town_->advance(remove_every_avatar(town_->simulation()), false));
  if (store::SaveManager* save_manager = keeping_->save_manager()) {
    stream_->remember(save_manager->metadata().receipts.by_caller());
    if (!restored) save_manager->save_now(town_->simulation());
    keeping_->end_round(*town_);
  }
  return absl::OkStatus();
}

std::unique_ptr<sim::Simulation> Service::make_town(const sim::Options& options,
                                                    WorldPointer& world) {
  // So that it is those files that are watched, and named in messages.
  const auto relocate = [this](world::Sources& sources) {
    if (options_.world_file.empty() || !are_current(sources)) return;
    sources.file = nav::FileScope::identity(options_.world_file);
  };
  if (auto town = keeping_->restore({options, relocate, options_.load_options.progress})) {
    world = keeping_->save_manager()->take_restored_world();
    return town;
  }
  world = options_.load_world();
  if (!world) throw store::StoreError(std::string(kMendTheWorld));
  return std::make_unique<sim::Simulation>(world, options);
}

bool Service::are_current(const world::Sources& sources) const {
  if (!options_.world_file.empty()) {
    return world::are_current(sources, options_.world_file, options_.load_options);
  }
  return world::are_current(sources, sources.file, {.npcs = sources.npcs, .seed = sources.seed});
}

bool Service::fits_the_options(const store::Rules& rules) const {
  return rules.full_detail_npcs_max == options_.simulation.full_detail_npcs_max &&
         are_current(*rules.sources);
}

world::LoadResult Service::load_changed_world(WorldPointer running) {
  return options_.reload_world(std::move(running), keeping_->copies().inventories());
}

void Service::go_on_from_save(const WorldPointer& changed_world, store::Recovered recovered) {
  const store::Pace pace = keeping_->save_manager()->metadata().pace;
  town_->set_pace({pace.paused, pace.speed});
  if (pace.paused) log_warning("the town is paused, as it was when the server stopped");
  if (options_.load_options.start) log_info("--start is for a new town: this one keeps its clock");
  if (changed_world) town_->reload(changed_world, std::move(recovered));
  if (changed_world || !town_->simulation().reload_report().lines.empty()) log_turnover();
}

void Service::log_turnover() const {
  const sim::ReloadReport& reload_report = town_->simulation().reload_report();
  log_info(fmt::format("NPCs kept: {}, added: {}, dropped: {}", reload_report.kept,
                       reload_report.added, reload_report.dropped));
  for (const std::string& line : reload_report.lines) log_info(line);
}

// The first tick, which brings out the whole town, is part of starting and is not timed.
void Service::open(std::shared_ptr<Edition> edition, const std::vector<TickReport>& first) {
  edition_ = std::move(edition);
  stream_ = std::move(edition_->stream);
  for (const TickReport& report : first) stream_->apply(report.changes);
  stream_->set_calendar_speed(town_->pace().town_ticks_per_tick());
  desk_.emplace(*stream_, *edition_, options_.watch,
                Desk::Calls{[this](TownRequest request) { requests_.put(std::move(request)); },
                            [this] { return reloader_->ask(); }});
  desk_->record(first, town_->pace());
  summary_ = fmt::format("{} has {} NPCs, and it is {}", edition_->info.name,
                         town_->simulation().npc_count(),
                         schedule::format_time_of_day(town_->simulation().now().time_s()));
}

}  // namespace townsfolk::app
