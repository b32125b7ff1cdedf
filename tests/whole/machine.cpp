#include "tests/whole/machine.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <utility>

#include "server/app/log.h"

namespace townsfolk::whole {
namespace {

absl::StatusOr<proto::Grant> grant_by_token(std::string_view token, bool /*local*/) {
  if (token == "director") return proto::Grant{proto::Role::kDirector};
  proto::Grant player{proto::Role::kPlayer};
  if (token.empty() || absl::SimpleAtoi(std::string(token), &player.avatar)) return player;
  return absl::UnauthenticatedError("that is no token");
}

}  // namespace

Machine::Machine(std::filesystem::path folder, proto::Tick save_every_ticks)
    : folder_(std::move(folder)) {
  options_.town.reload_world = [this](host::WorldPointer running, world::Inventories earlier) {
    return world::load_world(folder_ / "world.yaml",
                             {.previous = std::move(running), .earlier = std::move(earlier)});
  };
  options_.town.load_world = [this] {
    const world::LoadResult loaded = options_.town.reload_world(nullptr, {});
    demand(loaded.world != nullptr, loaded.diagnostics.text());
    return loaded.world;
  };
  options_.simulation.threads = 1;
  options_.town.storage = {
      .state_folder = state_folder(), .save_every_ticks = save_every_ticks, .in_line = true};
}

void Machine::start() {
  options_.town.storage.record_file = folder_ / ("run-" + std::to_string(++starts_));
  host::Environment environment{
      .now_us = [this] { return std::exchange(now_us_, now_us_ + std::exchange(cost_due_us_, 0)); },
      .log = {app::log_info, app::log_warning},
      .post = [this](std::function<void()> work) { posted_.push_back(std::move(work)); }};
  town_.reset();
  metrics_.emplace().observe(environment);
  host_.emplace(std::move(environment), options_.simulation);
  town_.emplace(
      *host_, options_.town,
      stream::Options{.epoch = starts_, .clients_max = kClientsMax, .admit = grant_by_token});
  const absl::Status status = town_->start();
  demand(status.ok(), "the server did not start: " + std::string(status.message()));
  pacer_ = host::Pacer(now_us_);
}

void Machine::stop() {
  const absl::Status status = town_->finish([this] {
    run_posted();
    stream().close_all();
  });
  demand(status.ok(), "the server did not stop cleanly: " + std::string(status.message()));
  kill();
}

void Machine::kill() {
  town_.reset();
  posted_.clear();
  for (const auto& wire : std::exchange(wires_, {})) {
    if (!std::exchange(wire->ended, true)) wire->id.reset();
  }
}

void Machine::tick() {
  now_us_ = std::max(now_us_, pacer_.next_due_us());
  const host::Pacer::Start start = pacer_.start_tick(now_us_);
  tick_due_us_ = start.due_us;
  cost_due_us_ = tick_cost_us;
  town_->run_round(start);
}

void Machine::serve(bool stormy, Dice& dice) {
  // Commands may be read before the tick's changes are applied, or between two relayed pieces.
  const std::uint32_t posted_first = stormy ? dice.below(4) : 0;
  cost_due_us_ = stream_cost_us;
  for (std::uint32_t count = 0; count < posted_first && !posted_.empty(); ++count) {
    std::exchange(posted_.front(), nullptr)();
    posted_.pop_front();
  }
  for (const auto& wire : wires_) carry(*wire, stormy, dice);
  run_posted();
  // A connection without an id need not be told of a later stop.
  for (const auto& wire : wires_) {
    if (wire->ended) wire->id.reset();
  }
  std::erase_if(wires_, [](const auto& wire) { return wire->ended; });
}

void Machine::run_posted() {
  for (; !posted_.empty(); posted_.pop_front()) std::exchange(posted_.front(), nullptr)();
}

void Machine::carry(Wire& wire, bool stormy, Dice& dice) {
  if (!wire.ended && !wire.id) wire.id = stream().connect(wire, false);
  if (wire.ended) return;
  const std::string bytes = take_some(wire.to_server, stormy, dice);
  if (!bytes.empty()) stream().receive(*wire.id, bytes, now_us_);
  if (!wire.ended && wire.hung_up && wire.to_server.empty()) stream().disconnect(*wire.id);
}

std::shared_ptr<Wire> Machine::dial() {
  return is_up() ? wires_.emplace_back(std::make_shared<Wire>()) : nullptr;
}

double Machine::metric(const std::string& series) {
  const std::string page = metrics_->text(*town_, app::Security({}));
  const std::size_t found = page.find('\n' + series + ' ');
  demand(found != std::string::npos, "there is no metric " + series);
  return std::stod(page.substr(found + series.size() + 2, 40));
}

}  // namespace townsfolk::whole
