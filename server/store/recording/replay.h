#pragma once

#include <filesystem>
#include <optional>

#include "server/store/journal/journal_replayer.h"
#include "server/store/journal/log_file.h"

namespace townsfolk::store {

// Runs a recording again. It throws StoreError.
class Replay {
 public:
  Replay(std::filesystem::path recording, sim::Options options, nav::BakeProgress progress = {});

  // Runs to the end of the next tick. Returns false if there was none.
  bool advance();

  const sim::Simulation& town() const { return replayer_->town(); }
  const std::shared_ptr<const world::World>& world() const { return replayer_->world(); }
  std::optional<proto::Tick> diverged_at() const { return replayer_->diverged_at(); }
  // Whether the server was stopped and did not crash. It is valid after advance() has returned
  // false.
  bool ended_cleanly() const { return ended_cleanly_; }
  // An earlier release had other rules, so its ticks are expected to differ.
  bool is_from_earlier_release() const { return log_->format() < kFormat; }
  double fraction_done() const { return log_->fraction_read(); }

 private:
  [[noreturn]] void refuse(const DamagedState& damage) const;
  void play_next();

  std::filesystem::path file_;
  std::optional<LogReader> log_;
  std::optional<JournalReplayer> replayer_;
  std::optional<Entry> next_;
  bool ended_cleanly_ = false;
};

}  // namespace townsfolk::store
