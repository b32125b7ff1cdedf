// tests/golden/README.md gives the format. The other libraries are held to the same files.
#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <cmath>
#include <set>
#include <sstream>

#include "tests/support/files.h"
#include "tools/sdk/cpp/axes.h"
#include "tools/sdk/cpp/client.h"

namespace townsfolk::client {
namespace {

// Writes a script out again as this library would have it.
class GoldenReplay : Listener {
 public:
  std::string run(const std::string& script) {
    std::istringstream lines(script);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with(' ')) continue;
      text_ += line + "\n";
      obey(std::istringstream(line));
    }
    return text_;
  }

 private:
  static long thousandths(double value) { return std::lround(value * 1000); }
  static std::string who(const Body& body) {
    return fmt::format("{} {}", body.kind == Body::Kind::kNpc ? "npc" : "avatar", body.id);
  }
  std::string doing(const Body& npc) const {
    return fmt::format("'{}' '{}' since {}", client_->welcome()->activities[npc.doing.activity],
                       client_->welcome()->animations[npc.doing.animation],
                       npc.doing.activity_start);
  }
  std::string feeling(const Body& npc) const {
    const proto::Feeling& felt = npc.doing.feeling;
    if (felt.intensity == 0) return "";
    return fmt::format(" feels '{}' {} '{}'", client_->welcome()->emotions[felt.emotion],
                       thousandths(felt.intensity / 255.0),
                       client_->welcome()->expressions[felt.expression]);
  }
  static std::string origin(const Body& npc) {
    const int reason = static_cast<int>(npc.enter_reason);
    return (reason != 0 ? fmt::format(" reason {}", reason) : "") +
           (npc.length_m > 0 ? fmt::format(" length {}", thousandths(npc.length_m)) : "");
  }
  static std::string performer(const OpenEvent& event) {
    if (event.performer != proto::kNoNpc) return fmt::format("npc {}", event.performer);
    return event.performing_avatar != 0 ? fmt::format("avatar {}", event.performing_avatar)
                                        : "nobody";
  }
  static std::string describe(const proto::PropertyValue& value) {
    if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "bool 1" : "bool 0";
    if (const auto* integer = std::get_if<std::int64_t>(&value))
      return fmt::format("integer {}", *integer);
    if (const auto* number = std::get_if<double>(&value))
      return fmt::format("number {}", thousandths(*number));
    const auto* text = std::get_if<std::string>(&value);
    return text != nullptr ? "text '" + *text + "'" : "unset";
  }
  static std::string list(const Properties& properties) {
    std::string text;
    for (const auto& [name, value] : properties)
      text += fmt::format(" [{} {}]", name, describe(value));
    return text;
  }
  void result(const std::string& line) { text_ += "  " + line + "\n"; }

  void obey(std::istringstream words) {
    std::string order;
    words >> order;
    if (order == "move") {
      Pose pose;
      float range_m = 0;
      for (glm::vec3* part : {&pose.position, &pose.velocity_m_s})
        words >> part->x >> part->y >> part->z;
      words >> pose.heading_rad >> range_m;
      client_->move(pose, range_m);
    }
    if (order == "axes") convert(words);
    std::string first, second, third;
    words >> first >> second >> third;
    if (order == "token") client_.emplace(listener(), Options{.token = first});
    if (order == "relayed") client_.emplace(listener(), Options{.relayed = true});
    if (order == "perform") client_->perform(first == "1");
    if (order == "renew") client_->renew(first);
    if (order == "interact") {
      client_->interact(static_cast<Interaction>(std::stoi(first)), std::stoul(second), third);
    }
    if (order != "draw" && order != "output" && order != "receive") return;
    const std::int64_t now_ms = std::stoll(first);
    if (order == "draw") draw(client_->render_tick(now_ms * 1000));
    if (order == "output") result(absl::BytesToHexString(client_->take_output(now_ms * 1000)));
    if (order == "receive" &&
        !client_->receive(absl::HexStringToBytes(second), now_ms * 1000).ok()) {
      const std::optional<proto::Closing>& closing = client_->closing();
      result(closing
                 ? fmt::format("closed {} '{}'", static_cast<int>(closing->reason), closing->detail)
                 : "broken");
    }
  }

  void convert(std::istringstream& words) {
    std::string name;
    glm::vec3 point{};
    float heading_rad = 0;
    words >> name >> point.x >> point.y >> point.z >> heading_rad;
    const Engine engine = name == "unity"    ? Engine::kUnity
                          : name == "unreal" ? Engine::kUnreal
                                             : Engine::kGodot;
    const auto hundredths = [](float value) { return std::lround(value * 100); };
    const auto text = [&](glm::vec3 vector) {
      return fmt::format("{} {} {}", hundredths(vector.x), hundredths(vector.y),
                         hundredths(vector.z));
    };
    const glm::vec3 there = to_engine(engine, point);
    const float yaw = yaw_of(engine, heading_rad);
    result(fmt::format("{} yaw {} back {} {}", text(there), hundredths(yaw),
                       text(from_engine(engine, there)), hundredths(heading_of(engine, yaw))));
  }

  void draw(double tick) {
    const proto::GameTime time = client_->game_time(tick);
    result(fmt::format("tick {} day {} second {}", thousandths(tick), time.day,
                       std::lround(time.second)) +
           list(client_->replica().world_properties()));
    std::set<std::string> bodies;
    client_->replica().for_each_body([&](const Body& body) {
      const glm::vec3 at = body.track.position(tick);
      bodies.insert(fmt::format("{} at {} {} {} {}", who(body), thousandths(at.x),
                                thousandths(at.y), thousandths(at.z),
                                thousandths(body.track.heading_rad(tick))) +
                    list(body.properties));
    });
    for (const std::string& body : bodies) result(body);
  }

  void on_welcome(const Welcome& welcome) override {
    result(fmt::format("welcome '{}' avatar {}", welcome.world_name, welcome.avatar));
  }
  void on_enter(const Body& body) override {
    const std::string rest =
        body.kind != Body::Kind::kNpc
            ? ""
            : fmt::format(" '{}' '{}' looks {} {}", body.name, client_->welcome()->roles[body.role],
                          body.appearance_seed, doing(body) + origin(body) + feeling(body));
    result("enter " + who(body) + rest + list(body.properties));
  }
  void on_leave(const Body& body, proto::LeaveReason reason) override {
    result(fmt::format("leave {} reason {}", who(body), static_cast<int>(reason)));
  }
  void on_doing(const Body& npc) override {
    result(fmt::format("doing {} {}", who(npc), doing(npc) + feeling(npc)));
  }
  void on_feeling(const Body& npc) override { result("feeling " + who(npc) + feeling(npc)); }
  void on_property(const Body* body, const std::string& name,
                   const proto::PropertyValue& value) override {
    result(fmt::format("property of {} [{} {}]", body != nullptr ? who(*body) : "world", name,
                       describe(value)));
  }
  void on_answer(const Answer& answer) override {
    result(fmt::format("answer {} refusal {} '{}'", answer.request,
                       static_cast<int>(answer.refusal), answer.detail));
  }
  void on_npc_event(const proto::NpcEvent& event) override {
    result(fmt::format("event {} of npc {} to {} '{}'", static_cast<int>(event.kind) + 1, event.npc,
                       event.avatar, event.text));
  }
  void on_event_enter(const OpenEvent& event) override {
    result(fmt::format("open '{}' slots {} by {} '{}' since {}", event.place.name,
                       event.place.slots, performer(event),
                       client_->welcome()->activities[event.activity], event.opened_tick));
  }
  void on_event_leave(const OpenEvent& event, proto::LeaveReason reason) override {
    result(fmt::format("shut '{}' reason {}", event.place.name, static_cast<int>(reason)));
  }
  void on_frame(const FrameInfo& frame) override {
    result(fmt::format("frame {} waiting {}", frame.tick, frame.waiting));
  }

  Listener& listener() { return *this; }

  std::string text_;
  std::optional<Client> client_{listener()};
};

TEST(Golden, EveryConversationReadsAsItIsWritten) {
  int conversations = 0;
  for (const auto& file : std::filesystem::directory_iterator("tests/golden")) {
    if (file.path().extension() != ".txt") continue;
    const std::vector<std::string> scripts = absl::StrSplit(test::read_file(file), "\n\n");
    for (const std::string& script : scripts) {
      EXPECT_EQ(GoldenReplay().run(script), script.ends_with('\n') ? script : script + "\n")
          << file;
      ++conversations;
    }
  }
  EXPECT_GT(conversations, 1);
}

}  // namespace
}  // namespace townsfolk::client
