#include <fmt/core.h>

#include <cstdio>
#include <iostream>
#include <memory>

#include "proto/protocol.h"
#include "tools/cli/arguments/server_arguments.h"
#include "tools/scenario/orders/message_json.h"

namespace townsfolk::cli {
namespace {

// The message that carries a request adds a few bytes.
constexpr std::size_t kOrderBytesMax = proto::kDirectorMessageBytesMax - 10;

struct OrderArguments {
  std::string json;
  ServerArguments server;
};

std::optional<v1::Request> parse_order_argument(std::string text, world::Diagnostics& found) {
  const world::YamlReader read(text == "-" ? "standard input" : "JSON", found);
  if (text == "-") {
    text.resize(world::kFileBytesMax + 1);
    text.resize(std::cin.read(text.data(), std::ssize(text)).gcount());
  }
  if (text.size() > world::kFileBytesMax) {
    read.error({}, fmt::format("this is over {} bytes; give one order", world::kFileBytesMax));
    return std::nullopt;
  }
  // JSON is YAML, and this parser knows the line and the column of each value.
  const auto root = world::parse_yaml(std::move(text), read.file(), found);
  std::optional<v1::Request> request = root ? scenario::read_order(*root, read) : std::nullopt;
  if (request && request->ByteSizeLong() > kOrderBytesMax) {
    read.error({}, fmt::format("this order takes {} bytes, and a server reads at most {}; split it",
                               request->ByteSizeLong(), kOrderBytesMax));
  }
  return found.ok() ? request : std::nullopt;
}

int give_order(const std::string& json, const RemoteServer& server) {
  world::Diagnostics found;
  const std::optional<v1::Request> request = parse_order_argument(json, found);
  print_lines(app::LogLevel::kError, found.text());
  if (!request) return kFailure;
  const absl::StatusOr<v1::Answer> answer = server.ask(*request);
  if (!answer.ok()) return fail(std::string(answer.status().message()));
  fmt::print("{}\n", scenario::answer_json(*answer));
  if (!answer->has_refusal()) return kSuccess;
  std::fflush(stdout);
  return fail("the order was refused: " + answer->refusal().detail());
}

Command describe_order() {
  const auto arguments = std::make_shared<OrderArguments>();
  const Option json{"JSON", "JSON|-", "The order in Protobuf's JSON form, or - for standard input",
                    &arguments->json};
  return {"order", "Give one order to a running server, and print its answer",
          R"(townsfolk order '{"find_npcs": {"name": "Mei"}}')",
          join_options({{json}, arguments->server.options()}), [arguments] {
            return arguments->server.run(
                [&](const RemoteServer& server) { return give_order(arguments->json, server); });
          }};
}

const Registration kOrder(describe_order);

}  // namespace
}  // namespace townsfolk::cli
