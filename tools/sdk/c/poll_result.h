#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "tools/sdk/c/connection.h"
#include "tools/sdk/cpp/axes.h"
#include "townsfolk.h"

namespace townsfolk::client {

// The result of one poll, in the C interface's structs and the engine's axes.
class PollResult final : public Listener {
 public:
  explicit PollResult(Engine engine) : engine_(engine) {}

  // Polls the connection, whose listener this object is, and replaces the previous result.
  void poll(Connection& connection, std::int64_t now_us);
  void clear();
  void add_closing(const proto::Closing& closing);

  const TownsfolkEvent* next_event();
  const std::vector<TownsfolkBody>& bodies() const { return bodies_; }
  const TownsfolkWorld* world() const { return world_ ? &*world_ : nullptr; }
  // Pass null for the properties of the world.
  std::span<const TownsfolkProperty> properties_of(const TownsfolkBody* body) const;

 private:
  void on_welcome(const Welcome& welcome) override;
  void on_enter(const Body& body) override;
  void on_leave(const Body& body, proto::LeaveReason reason) override;
  void on_doing(const Body& npc) override;
  void on_feeling(const Body& npc) override;
  void on_property(const Body* body, const std::string& name,
                   const proto::PropertyValue& value) override;
  void on_npc_event(const proto::NpcEvent& event) override;
  void on_event_enter(const OpenEvent& event) override;
  void on_event_leave(const OpenEvent& event, proto::LeaveReason reason) override;
  void on_answer(const Answer& answer) override;

  // Copies an event's text, because the same poll may replace the replica and the Welcome.
  const char* keep(std::string_view text) { return texts_.emplace_back(text).c_str(); }
  TownsfolkEvent& add_event(TownsfolkEventKind kind, const Body* body = nullptr);
  TownsfolkEvent& add_show(TownsfolkEventKind kind, const OpenEvent& event);
  TownsfolkVector vector_of(glm::vec3 vector) const;
  TownsfolkBody describe(const Body& body, double tick) const;
  TownsfolkWorld describe_world(double tick);
  void add_properties(std::uint64_t key, const Properties& properties);

  Engine engine_;
  Connection* connection_ = nullptr;
  std::optional<TownsfolkWorld> world_;
  std::vector<TownsfolkBody> bodies_;
  // By TownsfolkBody::key. The world has a key that no body has.
  std::unordered_map<std::uint64_t, std::vector<TownsfolkProperty>> properties_;
  std::vector<TownsfolkEvent> events_;
  std::size_t events_read_ = 0;
  std::deque<TownsfolkBody> event_bodies_;
  std::deque<TownsfolkShow> event_shows_;
  std::deque<TownsfolkPlaceUse> event_place_uses_;
  std::deque<std::string> texts_;
};

}  // namespace townsfolk::client
