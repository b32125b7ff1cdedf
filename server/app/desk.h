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
  stream::RequestTicket asker;
  std::string framed;
};

// A request that only the tick's thread can carry out, between two ticks.
using TownRequest = std::function<Reply(PacedTown&)>;

// An explanation, a census, or a change of the pace or the calendar.
v1::Answer carry_out(const v1::Request& request, PacedTown& town);

// Answers clients' requests, or passes them to the town. It belongs to the network's thread.
class Desk {
 public:
  struct Calls {
    std::function<void(TownRequest)> ask_town;
    // As Reloader::ask.
    std::function<std::uint64_t()> ask_reload;
  };

  // `watching` says whether the world's files are.
  Desk(stream::Stream& stream, const Edition& edition, bool watching, Calls calls);
  ~Desk();

  void take(const stream::RequestTicket& asker, const v1::Request& request);

  // Call for each tick of the stream.
  void record(std::span<const TickReport> reports, Pace pace);
  // Call once the stream has taken up the new edition, if there is one.
  void note_reload(const ReloadOutcome& outcome);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace townsfolk::app
