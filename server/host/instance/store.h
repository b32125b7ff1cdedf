#pragma once

#include <vector>

#include "server/host/instance/round.h"
#include "server/store/saves/change_copies.h"

namespace townsfolk::host {

// Makes an instance's state durable. The instance calls it on its tick thread. This base class
// stores nothing.
class Store {
 public:
  virtual ~Store() = default;

  // Called before the simulation runs a tick with these commands.
  virtual void before_tick(const std::vector<proto::Command>& /*commands*/) {}
  // Called before a paused simulation carries out these commands.
  virtual void before_commands(const std::vector<proto::Command>& /*commands*/) {}
  // Called with the result of each tick, and of each batch of commands in a pause.
  virtual void after_changes(const sim::Simulation& /*town*/, const proto::Changes& /*changes*/) {}
  // Called before the simulation moves to another world.
  virtual void before_reload(const store::Rules& /*rules*/,
                             std::vector<store::Recover>&& /*recovered*/) {}
  // Called before the simulation lists everyone again for a new stream, with no change of world.
  virtual void before_showing_everyone() {}
  // Called before the sink gets the output. The store takes out the replies that must wait until
  // the round is durable, and sends them itself.
  virtual void commit(RoundOutput& /*output*/) {}
  // Called after the sink has got the output, so that slow work here delays no client.
  virtual void end_round(const sim::Simulation& /*town*/, Pace /*pace*/) {}
};

}  // namespace townsfolk::host
