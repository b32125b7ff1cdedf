#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <utility>

#include "server/stream/stream.h"
#include "tools/sdk/cpp/client.h"

namespace townsfolk::test {

// The client library at the far end of a link in memory, with a record of what it was told.
struct Guest final : stream::Link, client::Listener {
  explicit Guest(const client::Options& options) : client(*this, options) {}

  bool send(std::string_view bytes) override {
    unread += bytes;
    if (recording) *recording += bytes;
    return unread.size() < queue_bytes_max;
  }
  void close() override { id.reset(); }

  void on_enter(const client::Body& body) override { entered.push_back(body); }
  void on_leave(const client::Body& body, proto::LeaveReason reason) override {
    left.emplace_back(body.id, reason);
  }
  void on_doing(const client::Body& npc) override { changed_doing.push_back(npc.id); }
  void on_property(const client::Body*, const std::string& name,
                   const proto::PropertyValue&) override {
    changed_properties.push_back(name);
  }
  void on_npc_event(const proto::NpcEvent& event) override { npc_events.push_back(event); }
  void on_event_leave(const client::OpenEvent&, proto::LeaveReason reason) override {
    events_left.push_back(reason);
  }
  void on_frame(const client::FrameInfo&) override { ++frames; }
  void on_places(const std::vector<client::Place>& page) override { pages.push_back(page); }
  void on_sample(const client::Sample& sample) override {
    if (check_sample) check_sample(sample);
  }

  void stand(float x, float z, float range_m = 50) { client.move({{x, 0, z}}, range_m); }
  const client::Replica& replica() const { return client.replica(); }
  bool sees(proto::NpcId npc) const { return replica().find_npc(npc) != nullptr; }
  std::string_view close_reason() const {
    return client.closing() ? proto::name_of(client.closing()->reason) : "open";
  }

  client::Client client;
  std::optional<stream::ClientId> id;
  bool reads = true;
  bool writes = true;
  std::size_t queue_bytes_max = 1'000'000;
  std::string unread;
  // If set, it gets all that the stream sends.
  std::optional<std::string> recording;

  int frames = 0;
  std::vector<client::Body> entered;
  std::vector<std::pair<std::uint32_t, proto::LeaveReason>> left;
  std::vector<proto::NpcId> changed_doing;
  std::vector<std::string> changed_properties;
  std::vector<proto::NpcEvent> npc_events;
  std::vector<proto::LeaveReason> events_left;
  std::vector<std::vector<client::Place>> pages;
  std::function<void(const client::Sample&)> check_sample;
};

inline proto::WorldInfo toy_world() {
  return {.name = "小镇",
          .hash = 0xfeed,
          .high = {1000, 10, 1000},
          .day_length_s = 2880,
          .roles = {"idler", "dancer"},
          .activities = {"", "stroll", "dance"},
          .animations = {"", "walk", "wave"},
          .place_tags = {{"stage"}},
          .places = {{"舞台", 0, {100, 0, 100}, 2, false, 12, 4}}};
}

// A stream fed by a toy town, whose NPCs do only what a test tells them to.
class Rig {
 public:
  struct Npc {
    glm::vec3 position{};
    glm::vec3 velocity{};
    proto::Doing doing;
    proto::Anchor anchor;
  };

  explicit Rig(proto::WorldInfo world = toy_world(), std::uint32_t clients_max = 100,
               stream::Helpers helpers = {}) {
    const auto give = [this](const proto::Command& command) { next.commands.push_back(command); };
    stream_ = *stream::Stream::create(worlds_.emplace_back(std::move(world)),
                                      {.epoch = 77,
                                       .clients_max = clients_max,
                                       .give_command = give,
                                       .helpers = std::move(helpers)});
    run(1);
  }

  // Switches to another world, which has no NPCs until the test adds them.
  void reload(proto::WorldInfo world) {
    npcs.clear();
    stream_->reload(*stream::Stream::create(worlds_.emplace_back(std::move(world)), {}));
  }

  Guest& connect(const client::Options& options = {}, bool trusted = true) {
    Guest& guest = guests_.emplace_back(options);
    guest.id = stream_->connect(guest, trusted);
    return guest;
  }
  Guest& join(float x, float z, const client::Options& options = {}) {
    Guest& guest = connect(options);
    guest.stand(x, z);
    run(kTicksToShow);
    return guest;
  }
  void say(Guest& guest, std::string_view bytes) {
    if (guest.id) stream_->receive(*guest.id, bytes, now_us);
  }

  void add(proto::NpcId id, glm::vec3 position, glm::vec3 velocity = {}) {
    const Npc& npc = npcs[id] = {position, velocity, {1, 1, tick()}, anchor_of(position, velocity)};
    next.appeared.push_back({id, 1, id * 7, npc.anchor, npc.doing});
  }
  void remove(proto::NpcId id, proto::Disappearance::Reason reason = {}) {
    npcs.erase(id);
    next.disappeared.push_back({id, reason});
  }
  void teleport(proto::NpcId id, glm::vec3 position) {
    Npc& npc = npcs.at(id);
    npc.position = position;
    npc.anchor = anchor_of(position, npc.velocity);
    next.anchors.push_back({id, npc.anchor, true});
  }
  void set_doing(proto::NpcId id, proto::NameId activity, proto::NameId animation) {
    next.doings.push_back({id, npcs.at(id).doing = {activity, animation, tick()}});
  }

  // Enough for a change to reach a client's replica.
  static constexpr int kTicksToShow = 3;
  void run(int ticks = kTicksToShow) {
    for (int count = 0; count < ticks; ++count) run_tick();
  }

  proto::Tick tick() const { return next.tick; }
  stream::Stream& stream() { return *stream_; }
  std::uint64_t closes(proto::CloseReason reason) const {
    return stream_->counters().closes[static_cast<std::size_t>(reason)];
  }

  std::map<proto::NpcId, Npc> npcs;
  // The changes of the next tick.
  proto::Changes next;
  std::int64_t now_us = 0;
  // If set, it may alter each batch before the stream gets it.
  std::function<void(proto::Changes&)> tamper;
  // How long the true state takes to come, as when the simulation has a thread of its own.
  std::size_t truth_delay_ticks = 0;

 private:
  proto::Anchor anchor_of(glm::vec3 position, glm::vec3 velocity) const {
    return proto::make_anchor(tick(), position, velocity, {1, 0});
  }

  void run_tick() {
    for (Guest& guest : guests_) {
      if (guest.writes) say(guest, guest.client.take_output(now_us));
    }
    proto::Truth truth;
    for (auto& [id, npc] : npcs) {
      if (proto::anchor_is_stale(npc.anchor, tick(), npc.position, npc.velocity)) {
        next.anchors.push_back({id, npc.anchor = anchor_of(npc.position, npc.velocity)});
      }
      truth.push_back({id, npc.position, npc.doing.activity, npc.doing.animation});
      npc.position += npc.velocity / static_cast<float>(proto::kTicksPerSecond);
    }
    proto::Changes changes = std::exchange(next, {.tick = tick() + 1, .time = next.time});
    if (tamper) tamper(changes);
    truths_asked_.emplace_back(stream_->wants_truth(), stream_->truth_scope());
    while (truths_asked_.size() > truth_delay_ticks + 1) truths_asked_.pop_front();
    const bool wants_truth = truths_asked_.front().first;
    const proto::TruthScope& scope = truths_asked_.front().second;
    std::erase_if(truth, [&](const proto::TrueNpc& npc) {
      return !scope.empty() && std::ranges::none_of(scope, [&](const proto::Square& square) {
        return std::abs(npc.position.x - square.centre.x) <= square.reach_m &&
               std::abs(npc.position.z - square.centre.y) <= square.reach_m;
      });
    });
    stream_->apply(changes);
    stream_->send_frames(now_us, wants_truth ? &truth : nullptr, scope);
    while (stream_->relay_some()) {
    }
    for (Guest& guest : guests_) {
      if (!guest.reads) continue;
      const auto status = guest.client.receive(std::exchange(guest.unread, {}), now_us);
      ASSERT_TRUE(status.ok() || guest.client.closing()) << status;
    }
    now_us += 1'000'000 / proto::kTicksPerSecond;
  }

  std::deque<proto::WorldInfo> worlds_;
  std::deque<std::pair<bool, proto::TruthScope>> truths_asked_;
  std::deque<Guest> guests_;
  std::unique_ptr<stream::Stream> stream_;
};

}  // namespace townsfolk::test
