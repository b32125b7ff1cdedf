#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "server/app/edition.h"
#include "server/app/paced_town.h"
#include "server/app/reloader.h"

namespace townsfolk::app {

struct Reply {
  stream::Asker asker;
  std::string framed;
};

// A request that only the tick's thread can carry out, between two ticks.
using TownRequest = std::function<Reply(PacedTown&)>;

// Answers clients' requests, or passes them to the town. It belongs to the network's thread.
class Desk {
 public:
  // `watching` says whether the world's files are.
  Desk(stream::Stream& stream, const Edition& edition, bool watching,
       std::function<void(TownRequest)> ask_town);
  ~Desk();

  void take(const stream::Asker& asker, const v1::Request& request);

  // Call for each tick of the stream.
  void record(std::span<const TickReport> reports, Pace pace);
  void note_reload(const Edition& edition);
  void note_failed_reload(const ReloadErrors& errors);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace townsfolk::app
