#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "tests/whole/machine.h"
#include "tools/sdk/cpp/client.h"

namespace townsfolk::whole {

// A player on the client library. In a storm it comes and goes, stalls, and sends nonsense.
class Visitor : private client::Listener {
 public:
  Visitor(Machine& machine, Dice dice, proto::AvatarId avatar)
      : machine_(machine), dice_(dice), avatar_(avatar) {}

  void write(bool stormy);
  void read(bool stormy);
  void hang_up();
  // Call when the server has been stopped, and not killed.
  void expect_goodbye();

  // Null while the player is not connected.
  const client::Client* client() const { return wire_ ? &*client_ : nullptr; }

 private:
  void join(bool stormy);
  void walk();
  void act();
  void misbehave();
  void take(const std::string& bytes);

  Machine& machine_;
  Dice dice_;
  // The avatar that the player's token names, or none for a guest.
  proto::AvatarId avatar_;
  std::shared_ptr<Wire> wire_;
  std::optional<client::Client> client_;
  client::Pose pose_;
  float range_m_ = 0;
  int deaf_ticks_ = 0;
  int mute_ticks_ = 0;
  bool talked_nonsense_ = false;
};

// Throws unless this is a valid reason to close a client that has followed the protocol.
void expect_blameless(proto::CloseReason reason, const std::string& detail);

}  // namespace townsfolk::whole
