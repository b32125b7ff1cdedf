#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

#include "cognition/schedule/time_text.h"
#include "proto/framing.h"
#include "proto/protocol.h"
#include "server/host/answers/answers.h"
#include "server/net/transport/exchange.h"
#include "tools/cli/arguments/connect_arguments.h"
#include "tools/cli/framework/command.h"
#include "tools/cli/output/creature_output.h"
#include "tools/cli/output/goal_output.h"
#include "tools/cli/output/json_output.h"
#include "tools/cli/output/mind_output.h"
#include "townsfolk/v1/client.pb.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::cli {
namespace {

struct ExplainArguments {
  std::string npc;
  std::string connect{net::kDefaultGameAddress};
  ConnectArguments access;
  bool json = false;
};

std::string explain_request(const std::string& npc, const std::string& token) {
  std::string bytes;
  v1::ClientMessage message;
  message.mutable_hello()->set_protocol_version(proto::kProtocolVersion);
  message.mutable_hello()->set_spectator(true);
  message.mutable_hello()->set_token(token);
  proto::append_framed(message, bytes);
  message.mutable_request()->mutable_explain()->set_npc(host::wire_text(npc));
  proto::append_framed(message, bytes);
  return bytes;
}

absl::StatusOr<v1::Explanation> ask_to_explain(const net::Address& server,
                                               const net::Credentials& credentials,
                                               const std::string& npc) {
  proto::Deframer deframer(proto::kServerMessageBytesMax);
  v1::ServerMessage last;
  const absl::Status status =
      net::exchange(server, credentials.tls.get(), explain_request(npc, credentials.token),
                    [&](std::string_view bytes) {
                      deframer.feed(bytes);
                      while (const auto message = deframer.next()) {
                        const bool read = last.ParseFromArray(
                            message->payload.data(), static_cast<int>(message->payload.size()));
                        if (!read || last.has_answer() || last.has_close()) return true;
                      }
                      return deframer.oversized();
                    });
  if (last.answer().has_explanation()) return last.answer().explanation();
  if (last.answer().has_refusal()) return absl::NotFoundError(last.answer().refusal().detail());
  if (last.close().reason() == v1::CLOSE_REASON_BAD_TOKEN && credentials.token.empty()) {
    return absl::AbortedError(last.close().detail() +
                              "; give it in --token-file or TOWNSFOLK_TOKEN");
  }
  if (last.has_close()) return absl::AbortedError(last.close().detail());
  if (absl::IsUnauthenticated(status)) {
    return absl::AbortedError(std::string(status.message()) +
                              ": check the host in --connect, and --tls-ca");
  }
  return absl::UnavailableError(
      fmt::format("{}; is {} the game port of a running `townsfolk serve`{}?",
                  status.ok() ? "the answer cannot be read" : std::string(status.message()),
                  server.text(), credentials.tls ? " that has --tls-cert" : ""));
}

// The end of the day is 24:00:00.
std::string clock_text(double second) {
  if (!(second >= 0 && second < schedule::kSecondsPerDay)) return "24:00:00";
  return schedule::format_time_of_day(static_cast<std::int32_t>(second));
}

Json position_json(const v1::Point& point) { return {point.x(), point.y(), point.z()}; }

Json values_json(const google::protobuf::RepeatedPtrField<v1::AttributeValue>& values) {
  Json result = Json::object();
  for (const v1::AttributeValue& value : values) {
    Json& written = result[value.name()];
    if (value.has_flag()) written = value.flag();
    if (value.has_number()) written = value.number();
    if (value.has_text()) written = value.text();
    if (value.has_json()) written = Json::parse(value.json(), nullptr, /*allow_exceptions=*/false);
  }
  return result;
}

Json explanation_json(const v1::Explanation& npc) {
  Json result = {
      {"npc", npc.npc_id()},
      {"name", npc.name()},
      {"role", npc.role()},
      {"home", npc.home()},
      {"status", npc.status()},
      {"indoors", npc.indoors()},
      {"pos", position_json(npc.position())},
      {"day", npc.now().day()},
      {"time", clock_text(npc.now().second())},
      {"calendar", std::vector<std::string>(npc.calendar().begin(), npc.calendar().end())},
      {"own", Json::object()},
      {"attributes", values_json(npc.attributes())},
      {"town", values_json(npc.town_values())},
      {"schedule", npc.schedule()}};
  for (const auto& own : npc.own_places()) result["own"][own.name()] = own.place();
  for (const char* list : {"today", "route", "running_path", "decisions"})
    result[list] = Json::array();
  for (const auto& row : npc.today()) {
    result["today"].push_back({{"from", clock_text(row.from_s())},
                               {"until", clock_text(row.until_s())},
                               {"go", row.go()},
                               {"do", row.activity()},
                               {"arrive_by", row.arrive_by()},
                               {"interruptible", row.interruptible()},
                               {"when", row.when()},
                               {"skipped", row.skipped()},
                               {"current", row.current()}});
  }
  for (const v1::Point& point : npc.route()) result["route"].push_back(position_json(point));
  for (const auto& node : npc.running_path()) {
    result["running_path"].push_back(
        {{"id", node.node_id()}, {"depth", node.depth()}, {"label", node.label()}});
  }
  for (const auto& decision : npc.decisions()) {
    result["decisions"].push_back({{"day", decision.at().day()},
                                   {"time", clock_text(decision.at().second())},
                                   {"text", decision.text()}});
  }
  if (npc.has_mind()) result["mind"] = mind_json(npc.mind());
  if (npc.has_goal()) result["goal"] = goal_json(npc.goal());
  if (npc.has_creature()) result["creature"] = creature_json(npc.creature());
  return result;
}

// A name from a world file must not start a line of its own, or send control codes to a terminal.
void print_plain_line(std::string line) {
  std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' '; }, ' ');
  fmt::print("{}\n", line);
}

void print_values(std::string_view title, std::string_view prefix,
                  const google::protobuf::RepeatedPtrField<v1::AttributeValue>& values) {
  if (!values.empty()) fmt::print("\n{}\n", title);
  for (const v1::AttributeValue& value : values) {
    std::string text = value.has_text() ? '"' + value.text() + '"' : value.json();
    if (value.has_flag()) text = fmt::format("{}", value.flag());
    if (value.has_number()) text = fmt::format("{}", value.number());
    print_plain_line(fmt::format("  {}{} = {}", prefix, value.name(), text));
  }
}

void print_row(const v1::Explanation::Row& row) {
  std::string line = fmt::format(
      "{} {} {:11}  {} at {}", row.current() ? '>' : ' ', clock_text(row.from_s()),
      row.skipped() ? "skipped" : "to " + clock_text(row.until_s()), row.activity(), row.go());
  if (!row.when().empty()) line += (row.skipped() ? ", only when " : ", because ") + row.when();
  print_plain_line(line + (row.interruptible() ? "" : " (not interruptible)"));
}

void print_explanation(const v1::Explanation& npc) {
  print_plain_line(fmt::format("{}{}{}, id {}{}{}", npc.name(), npc.name().empty() ? "" : ", ",
                               npc.role(), npc.npc_id(), npc.home().empty() ? "" : ", lives at ",
                               npc.home()));
  print_plain_line(fmt::format("Day {}, {}, {}at ({:.1f}, {:.1f}): {}", npc.now().day(),
                               clock_text(npc.now().second()), npc.indoors() ? "indoors " : "",
                               npc.position().x(), npc.position().z(), npc.status()));
  if (!npc.calendar().empty()) {
    print_plain_line(fmt::format("Calendar: {}", fmt::join(npc.calendar(), ", ")));
  }
  if (npc.has_goal()) {
    fmt::print("\n");
    for (const std::string& line : goal_lines(npc.goal())) print_plain_line(line);
  }
  if (npc.has_creature()) {
    for (const std::string& line : creature_lines(npc.creature())) print_plain_line(line);
  } else {
    fmt::print("\nSchedule\n");
  }
  for (const auto& row : npc.today()) print_row(row);
  if (!npc.own_places().empty()) fmt::print("\nOwn places\n");
  for (const auto& own : npc.own_places()) {
    print_plain_line(fmt::format("  {}: {}", own.name(), own.place()));
  }
  print_values("Attributes", "$", npc.attributes());
  print_values("Town", "$town.", npc.town_values());
  if (!npc.route().empty()) fmt::print("\nRoute\n");
  for (const v1::Point& point : npc.route())
    fmt::print("  ({:.1f}, {:.1f})\n", point.x(), point.z());
  if (!npc.running_path().empty()) fmt::print("\nTree\n");
  for (const auto& node : npc.running_path()) {
    print_plain_line(std::string(2 + 2 * std::min(node.depth(), 100U), ' ') + node.label());
  }
  if (npc.has_mind()) {
    for (const std::string& line : mind_lines(npc.mind())) print_plain_line(line);
  }
  if (!npc.decisions().empty()) fmt::print("\nDecisions\n");
  for (const auto& decision : npc.decisions()) {
    print_plain_line(fmt::format("  {}  {}", clock_text(decision.at().second()), decision.text()));
  }
}

int run_explain(const ExplainArguments& arguments) {
  const absl::StatusOr<net::Address> server = net::parse_address(arguments.connect);
  if (!server.ok()) return bad_usage("--connect: " + std::string(server.status().message()));
  const absl::StatusOr<net::Credentials> credentials = arguments.access.credentials();
  if (!credentials.ok()) return fail(std::string(credentials.status().message()));
  const absl::StatusOr<v1::Explanation> npc = ask_to_explain(*server, *credentials, arguments.npc);
  if (!npc.ok()) return fail(std::string(npc.status().message()));
  if (arguments.json) {
    print_json(explanation_json(*npc));
  } else {
    print_explanation(*npc);
  }
  return kSuccess;
}

Command describe_explain() {
  const auto arguments = std::make_shared<ExplainArguments>();
  std::vector<Option> options = {
      {"NPC", "NAME|ID", "The NPC's name, or its id", &arguments->npc},
      {"--connect", "HOST:PORT", "The server's game port (127.0.0.1:7400)", &arguments->connect},
      {"--json", "", "Print the result as one JSON object", &arguments->json}};
  for (Option& option : arguments->access.options()) options.push_back(std::move(option));
  return {"explain", "Say why an NPC of a running server does what it does",
          "townsfolk explain Mei", std::move(options),
          [arguments] { return run_explain(*arguments); }};
}

const Registration kExplain(describe_explain);

}  // namespace
}  // namespace townsfolk::cli
