#include "tests/store/kept_town.h"

#include <fstream>
#include <stdexcept>
#include <utility>

#include "server/store/files/database.h"
#include "server/world/load.h"
#include "tests/support/files.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::store {

std::shared_ptr<const world::World> load_or_throw(const std::filesystem::path& file,
                                                  std::shared_ptr<const world::World> previous) {
  const world::LoadResult loaded = world::load_world(file, {.previous = std::move(previous)});
  if (!loaded.world) throw std::runtime_error(loaded.diagnostics.text());
  return loaded.world;
}

proto::Command spawn_visitor() {
  auto order = std::make_shared<v1::Order>();
  order->mutable_spawn_npc()->set_like("visitor");
  return proto::Order{.message = order};
}

std::map<std::string, std::string> contents_of(const std::filesystem::path& folder) {
  std::map<std::string, std::string> contents;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    contents[entry.path().filename()] = test::read_file(entry.path());
  }
  return contents;
}

void overwrite(const std::filesystem::path& file, std::string_view bytes) {
  std::filesystem::remove(file);
  std::ofstream(file, std::ios::binary) << bytes;
}

std::string run_sql(const std::filesystem::path& file, const char* sql, int columns) {
  const Database database(file, Database::Mode::kCreate);
  std::string rows;
  for (Database::Statement query(database, sql); query.next_row();) {
    for (int column = 0; column < columns; ++column) {
      rows.append(query.text(column)).push_back(column + 1 < columns ? '|' : '\n');
    }
  }
  return rows;
}

KeptTown::KeptTown(const std::filesystem::path& world_file, Options options)
    : save_manager_((options.in_line = true, options), log_) {
  town_ = save_manager_.open({{.threads = 1}});
  world_ = save_manager_.take_restored_world();
  just_restored_ = town_ != nullptr;
  if (!town_) {
    world_ = load_or_throw(world_file);
    town_ = std::make_unique<sim::Simulation>(world_, sim::Options{.threads = 1});
    save_manager_.set_rules({world_->sources, sim::Options().full_detail_npcs_max});
  }
  if (!options.record_file.empty())
    recorder_.emplace(options, log_, save_manager_.metadata().rules, *town_);
  if (just_restored_) return;
  tick();
  save_manager_.save_now(*town_);
}

void KeptTown::note(const Entry& entry) {
  save_manager_.add(entry);
  if (recorder_) recorder_->add(entry);
}

bool KeptTown::end_round(const proto::Changes& changes) {
  Check check{town_->current_tick()};
  if (!std::exchange(just_restored_, false)) check.changes_digest = digest_of(changes);
  save_manager_.add(check);
  if (recorder_) recorder_->check(check, *town_);
  bool kept = false;
  save_manager_.end_round(*town_, [&kept](bool answer) { kept = answer; });
  return kept;
}

bool KeptTown::tick(std::vector<proto::Command> commands) {
  note(Tick{commands});
  return end_round(town_->tick(std::move(commands)));
}

bool KeptTown::apply(const std::vector<proto::Command>& commands) {
  note(ApplyCommands{commands});
  return end_round(town_->apply(commands));
}

void KeptTown::run(int ticks) {
  for (int left = ticks; left > 0; --left) {
    std::vector<proto::Command> commands;
    const proto::Tick now = town_->current_tick();
    if (now % 17 == 0) commands.push_back(spawn_visitor());
    if (now % 3 == 0) {
      commands.emplace_back(proto::PlaceAvatar{1, {10 + now % 100 / 10.0F, 0, 15}, {}, {1, 0}, 20});
    }
    tick(std::move(commands));
  }
}

void KeptTown::reload(const std::filesystem::path& world_file) {
  world_ = load_or_throw(world_file, world_);
  note(Reload{{world_->sources, sim::Options().full_detail_npcs_max}});
  town_ = std::make_unique<sim::Simulation>(world_, sim::Options{.threads = 1}, *town_);
  tick();
}

void KeptTown::stop() {
  if (recorder_) recorder_->finish(*town_);
  save_manager_.save_now(*town_);
}

}  // namespace townsfolk::store
