#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aoi/prefetch.h"
#include "proto/framing.h"
#include "server/stream/avatars/move_limiter.h"
#include "server/stream/frames/sampler.h"
#include "server/stream/link.h"
#include "server/stream/session/feed.h"
#include "server/stream/session/relayed_views.h"

namespace townsfolk::v1 {
class ClientMessage;
class Hello;
class Move;
class Order;
}  // namespace townsfolk::v1

namespace townsfolk::stream {

// One client's side of the protocol. A call that returns a Closing is followed by close().
class Session {
 public:
  using Outcome = std::optional<proto::Closing>;

  Session(ClientId id, Link& link, bool local, Shared& shared);

  Outcome receive(std::string_view bytes, std::int64_t now_us, bool limit_rate);
  // Call after the views are refreshed. `sampler` is null unless this tick has a true state.
  Outcome advance(std::int64_t tick_due_us, const Sampler* sampler);
  // Call after advance(), for as long as it has_more_to_relay().
  Outcome relay_some();
  bool has_more_to_relay() const { return relayed_ && !relayed_->round_is_over(); }
  void close(const proto::Closing& closing);

  // True if it is the first since the last were sent.
  bool add_answer(std::string_view framed);
  Outcome send_answers();

  bool stays_on_reload() const { return stays_on_reload_ || !welcomed(); }
  // The scene has been replaced.
  Outcome restart();

  // Fetch a session some way ahead of advance(), and then its view.
  void prefetch() const {
    for (std::size_t at = 0; at < sizeof(Session); at += 64) {
      aoi::prefetch(reinterpret_cast<const char*>(this) + at);
    }
  }
  void prefetch_view() const { feed_.prefetch(*shared_.scene); }

  bool wants_sample() const { return wants_sample_; }
  std::size_t relayed_view_count() const { return relayed_ ? relayed_->size() : 0; }

 private:
  struct PlacesWanted {
    proto::PlaceId first;
    std::uint32_t count;
  };
  struct Waiting {
    std::shared_ptr<const v1::Request> request;
    std::size_t fingerprint;
  };

  bool welcomed() const { return caller_ != nullptr; }
  bool is_director() const { return grant_.role == proto::Role::kDirector; }
  Outcome count_message(std::size_t wire_bytes);
  Outcome handle(const v1::ClientMessage& message, std::string_view payload);
  Outcome handle_move(const v1::Move& move);
  Outcome handle_ack(proto::Tick tick);
  Outcome check_timeouts();
  void relay_avatar();
  Outcome send_own_view(std::int64_t tick_due_us, const Sampler* sampler);
  Outcome flush(std::size_t uncounted_bytes = 0);

  // In session_admission.cpp.
  Outcome handle_hello(const v1::Hello& hello);
  Outcome take_role(const v1::Hello& hello);
  void replace_older(std::uint64_t resume_key);
  void welcome();
  void set_expiry(const proto::Grant& grant);
  Verdict renew(std::string_view token);

  // In session_requests.cpp.
  Outcome handle_request(const v1::Request& request, std::string_view payload);
  bool may_be_answered();
  void serve_waiting_requests();
  void serve(const v1::Request& request, std::size_t fingerprint);
  bool serve_retry(std::uint32_t request_id, std::size_t fingerprint);
  void carry_out(const v1::Request& request, const RequestTicket& asker, std::size_t fingerprint);
  Verdict give_order(const v1::Request& request, const RequestTicket& asker,
                     std::size_t fingerprint);
  std::string frame_density_of_view(std::uint32_t request_id) const;
  bool is_in_range(proto::NpcId npc) const;
  Verdict keep(const v1::Request& request, const RequestTicket& asker,
               std::size_t fingerprint) const;
  void refuse(std::uint32_t request_id, const Refusal& refusal);
  void take_answers();

  ClientId id_;
  Link& link_;
  Shared& shared_;
  bool local_;
  bool spectator_ = false;
  bool wants_sample_ = false;
  bool stays_on_reload_ = false;
  proto::AvatarId avatar_ = proto::kNoAvatar;
  proto::Tick heard_at_;
  // The latest that the session has been told.
  std::int64_t now_us_ = 0;
  std::optional<std::int64_t> expires_at_us_;
  std::optional<proto::Tick> last_sent_tick_;
  std::optional<PlacesWanted> places_wanted_;
  std::shared_ptr<Caller> caller_;
  Feed feed_;
  AvatarRelay relay_;
  // Null until a director asks for a view.
  std::unique_ptr<RelayedViews> relayed_;

  std::size_t unanswered_ = 0;
  // They wait as requests, which are small, while there is no budget for answers, which may not be.
  std::vector<Waiting> waiting_;
  std::string answers_;

  Allowance messages_;
  Allowance deeds_;
  proto::Grant grant_;
  proto::Deframer deframer_{proto::kClientMessageBytesMax};
  FrameWindow window_;
};

}  // namespace townsfolk::stream
