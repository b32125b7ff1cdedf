#include "server/host/standalone/standalone_town.h"

#include <fmt/core.h>

#include <utility>

#include "server/host/standalone/example_town.h"
#include "server/world/file/sources.h"

namespace townsfolk::host {

StandaloneTown::StandaloneTown(Host& host, const TownOptions& options,
                               stream::Options stream_options)
    : host_(host),
      options_(options),
      sink_(host, {options.watch, [this] { return reloader_->request(); }}),
      stream_options_(sink_.connect(std::move(stream_options))) {
  stream_options_.keep = [this](const stream::RequestTicket& sender, const auto& caller,
                                proto::Receipt receipt) {
    return store_->expect(sender.ticket, caller, std::move(receipt));
  };
}

absl::Status StandaloneTown::start() {
  try {
    return start_or_throw();
  } catch (const store::StoreError& error) {
    return absl::FailedPreconditionError(error.what());
  }
}

absl::Status StandaloneTown::start_or_throw() {
  store_.emplace(options_.storage, log_, [this](std::vector<FileStore::HeldAnswer> held) {
    host_.environment().post([this, answers = std::move(held)] {
      for (const auto& answer : answers) sink_.stream().answer({answer.ticket}, answer.framed);
      sink_.stream().send_answers();
    });
  });
  WorldPointer world;
  instance_ =
      host_.add([&](const sim::Options& options) { return restore_or_create(options, world); },
                sink_, *store_);
  const sim::Simulation& first = town().simulation();
  const bool restored = first.current_tick() > 0;
  const WorldPointer changed_world = restored ? load_changed_world(world) : nullptr;
  store::Recovered recovered;
  if (changed_world) {
    absl::Status same_town = check_same_town(world->sources->file, options_.world_file);
    if (!same_town.ok()) return same_town;
    recovered = store_->copies().recover(*world, *changed_world, host_.simulation_options());
    world = changed_world;
  }
  auto loaded = LoadedWorld::prepare(world, stream_options_);
  if (!loaded.ok()) return loaded.status();

  if (changed_world) {
    log_.info("the world's files or the options have changed since the save");
    recovered.state = store_->keep_copy(first, *world);
  }
  store_->begin(first);
  if (restored) resume(changed_world, std::move(recovered));
  reloader_.emplace(host_, options_, *store_, std::move(world), stream_options_);
  open(*std::move(loaded), restored);
  return absl::OkStatus();
}

std::unique_ptr<sim::Simulation> StandaloneTown::restore_or_create(const sim::Options& options,
                                                                   WorldPointer& world) {
  // If the same files are now at another path, that path is watched, and named in messages.
  const auto relocate = [this](world::Sources& sources) {
    if (options_.world_file.empty() || !are_current(sources)) return;
    sources.file = base::FileScope::identity(options_.world_file);
  };
  if (auto restored = store_->restore({options, relocate, options_.load_options.progress})) {
    world = store_->saves()->take_restored_world();
    return restored;
  }
  world = options_.load_world();
  if (!world) throw store::StoreError(kWorldHasErrors);
  return std::make_unique<sim::Simulation>(world, options);
}

bool StandaloneTown::are_current(const world::Sources& sources) const {
  if (!options_.world_file.empty()) {
    return world::are_current(sources, options_.world_file, options_.load_options);
  }
  return world::are_current(sources, sources.file, {.npcs = sources.npcs, .seed = sources.seed});
}

// Returns null if neither the files nor the options have changed since the save.
WorldPointer StandaloneTown::load_changed_world(WorldPointer saved) {
  const store::Rules& rules = store_->saves()->metadata().rules;
  if (rules.full_detail_npcs_max == host_.simulation_options().full_detail_npcs_max &&
      are_current(*rules.sources)) {
    return nullptr;
  }
  const world::LoadResult read =
      options_.reload_world(std::move(saved), store_->copies().inventories());
  for (const auto diagnostics : {read.diagnostics.errors(), read.diagnostics.warnings()}) {
    for (const world::Diagnostic& diagnostic : diagnostics) log_.warning(line_of(diagnostic));
  }
  if (!read.world) throw store::StoreError(kWorldHasErrors);
  return read.world;
}

// Gives a restored town its saved pace, and moves it to the changed world if there is one.
void StandaloneTown::resume(const WorldPointer& changed_world, store::Recovered recovered) {
  PacedSimulation& paced = instance_->town();
  paced.set_pace(store_->saves()->metadata().pace);
  if (paced.pace().paused) log_.warning("the town is paused, as it was when the server stopped");
  if (options_.load_options.start) log_.info("--start is for a new town: this one keeps its clock");
  if (changed_world) paced.reload(changed_world, std::move(recovered));
  if (changed_world || !paced.simulation().reload_report().lines.empty()) {
    log_reload_report(paced.simulation(), log_);
  }
}

// The first round shows the whole town. It is part of the start, so it does not count as load.
void StandaloneTown::open(std::shared_ptr<LoadedWorld> loaded, bool restored) {
  // The clients of a restored town's avatars are no longer connected.
  std::vector<proto::Command> commands;
  for (const proto::PlaceAvatar& avatar : town().simulation().avatars()) {
    commands.emplace_back(proto::RemoveAvatar{avatar.avatar});
  }
  sink_.open(*instance_, std::move(loaded), instance_->town().advance(std::move(commands)));
  if (store::SaveManager* saves = store_->saves()) {
    sink_.stream().remember(saves->metadata().receipts.by_caller());
    if (!restored) saves->save_now(town().simulation());
    store_->end_round(town().simulation(), town().pace());
  }
}

void StandaloneTown::run_round(Pacer::Start schedule) {
  const RoundInput input{host_.environment().now_us(), schedule, sink_.truth_wanted()};
  for (ReloadResult& result : reloader_->apply(instance_->town())) {
    sink_.add_reload(std::move(result));
  }
  instance_->run_round(input);
}

absl::Status StandaloneTown::finish(const std::function<void()>& all_answered) {
  if (store::SaveManager* saves = store_->saves()) saves->wait_for_journal();
  all_answered();
  try {
    store_->finish(town().simulation());
    return absl::OkStatus();
  } catch (const store::StoreError& error) {
    return absl::DataLossError(fmt::format(
        "the town was not saved, so the next start goes on from its last save and journal: {}",
        error.what()));
  }
}

}  // namespace townsfolk::host
