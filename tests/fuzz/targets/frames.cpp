// What a server sends, as the C++ client, and so the C library, reads it.
#include <absl/strings/escaping.h>

#include <cmath>
#include <sstream>

#include "tests/fuzz/targets/parts.h"
#include "tools/sdk/cpp/client.h"

namespace townsfolk::fuzz {
namespace {

// Looks up all that a game would, with no check of its own.
class TrustingGame : public client::Listener {
 public:
  void on_welcome(const client::Welcome& welcome) override { welcome_ = welcome; }
  void on_enter(const client::Body& body) override { on_doing(body); }
  void on_feeling(const client::Body& npc) override { on_doing(npc); }
  void on_doing(const client::Body& body) override {
    if (body.kind != client::Body::Kind::kNpc) return;
    promise(body.role < welcome_.roles.size() && body.doing.activity < welcome_.activities.size() &&
                body.doing.animation < welcome_.animations.size(),
            "a body's indices are within Welcome's tables");
  }
  void on_event_enter(const client::OpenEvent& event) override {
    promise(event.activity < welcome_.activities.size(), "an event's activity is in the table");
  }

 private:
  client::Welcome welcome_;
};

void draw_replica(client::Client& client, std::int64_t now_us) {
  const double tick = client.render_tick(now_us);
  promise(std::isfinite(tick), "the tick to draw is a number");
  if (client.welcome()) client.game_time(tick);
  client.replica().for_each_body([tick](const client::Body& body) {
    const glm::vec3 at = body.track.position(tick);
    promise(std::isfinite(at.x + at.y + at.z + body.track.heading_rad(tick)), "it can be drawn");
  });
}

bool run_frames(std::string_view bytes) {
  constexpr std::size_t kPieceBytes = 37;
  TrustingGame game;
  client::Client client(game);
  client.perform(true);
  std::int64_t now_us = 0;
  for (std::size_t at = 0; at < bytes.size(); at += kPieceBytes) {
    client.take_output(now_us += 40'000);
    // A copy, so that a read past a piece's end is seen.
    const std::string piece(bytes.substr(at, kPieceBytes));
    if (!client.receive(piece, now_us).ok()) break;
    draw_replica(client, now_us);
  }
  const bool welcomed = client.welcome().has_value() || client.closing().has_value();
  client.end();
  return welcomed;
}

// All that the server says in each of the golden conversations.
std::vector<std::string> frame_seeds() {
  std::vector<std::string> seeds(1);
  for (const char* file : {"tests/golden/visit.txt", "tests/golden/faculties.txt"}) {
    std::istringstream lines(test::read_file(file) + "\n");
    for (std::string line; std::getline(lines, line);) {
      if (line.empty() && !seeds.back().empty()) seeds.emplace_back();
      if (!line.starts_with("receive ")) continue;
      seeds.back() += absl::HexStringToBytes(line.substr(line.rfind(' ') + 1));
    }
  }
  seeds.pop_back();
  return seeds;
}

}  // namespace

Target frames_target() { return {"frames", false, run_frames, frame_seeds}; }

}  // namespace townsfolk::fuzz
