#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "proto/framing.h"
#include "tests/whole/machine.h"
#include "tools/sdk/cpp/client.h"
#include "townsfolk/v1/client.pb.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::whole {

// A director. After a lost connection it repeats unanswered requests. It records the NPCs that it
// has spawned.
class GameServer : private client::Listener {
 public:
  static constexpr proto::AvatarId kAvatars = 3;

  GameServer(Machine& machine, Dice dice) : machine_(machine), dice_(dice) {}

  void write(bool stormy);
  void read(bool stormy);
  void hang_up();

  // The request is sent once there is a connection.
  void ask(v1::Request request);
  void give(const v1::Order& order);
  bool is_answered() const { return unanswered_.empty(); }
  const v1::Answer& last_answer() const { return last_answer_; }
  // Throws unless the living NPCs agree with the answers that the director has received.
  void audit(const v1::Done& everyone) const;

  const std::map<proto::AvatarId, client::Client>& views() const { return views_; }
  bool has_ordered_out(proto::NpcId id) const { return ordered_out_.contains(id); }
  std::uint64_t orders_done() const { return orders_done_; }

 private:
  enum class Fate : std::uint8_t { kUnsure, kLiving, kGone };
  struct Spawned {
    Fate fate = Fate::kUnsure;
    proto::NpcId id = proto::kNoNpc;
  };
  struct Asked {
    v1::Request request;
    bool sent = false;
  };

  void say(const v1::ClientMessage& message);
  void join();
  void stir();
  void place_avatars(bool stormy);
  void set_view(proto::AvatarId avatar, v1::ViewAction action);
  void take(const v1::ServerMessage& message);
  void take_welcome(const v1::Welcome& welcome);
  void take_answer(const v1::Answer& answer);
  Spawned* spawned_with(proto::NpcId id);

  Machine& machine_;
  Dice dice_;
  std::shared_ptr<Wire> wire_;
  proto::Deframer deframer_{proto::kServerMessageBytesMax};
  bool welcomed_ = false;
  bool views_started_ = false;
  bool stormed_ = false;
  int deaf_ticks_ = 0;
  std::uint32_t last_request_id_ = 0;
  std::map<std::uint32_t, Asked> unanswered_;
  v1::Answer last_answer_;
  std::map<std::string, Spawned> spawned_;
  std::map<proto::AvatarId, client::Client> views_;
  std::set<proto::NpcId> ordered_out_;
  proto::NpcId favourite_ = 0;
  std::uint64_t orders_done_ = 0;
};

}  // namespace townsfolk::whole
