#include "tools/bench/kills/commander.h"

#include <stdexcept>

#include "proto/protocol.h"
#include "townsfolk/v1/client.pb.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::bench {
namespace {

void write_message(const LoopbackSocket& socket, const v1::ClientMessage& message) {
  std::string bytes;
  proto::append_framed(message, bytes);
  socket.write(bytes);
}

v1::ServerMessage parse_message(std::string_view payload) {
  v1::ServerMessage message;
  if (message.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) return message;
  throw std::runtime_error("the server sent what is no message");
}

}  // namespace

Commander::Commander(std::uint16_t port) : socket_(port), deframer_(proto::kServerMessageBytesMax) {
  v1::ClientMessage hello;
  hello.mutable_hello()->set_protocol_version(proto::kProtocolVersion);
  hello.mutable_hello()->set_resume_key(1);
  hello.mutable_hello()->set_stay_on_reload(true);
  write_message(socket_, hello);
  if (const auto payload = next_payload()) resumed_ = parse_message(*payload).welcome().resumed();
}

void Commander::send(const v1::Request& request) {
  v1::ClientMessage message;
  *message.mutable_request() = request;
  write_message(socket_, message);
}

std::optional<std::string_view> Commander::next_payload() {
  while (true) {
    if (const auto next = deframer_.next()) return next->payload;
    received_ = socket_.read_some();
    if (received_.empty()) return std::nullopt;
    deframer_.feed(received_);
  }
}

std::optional<v1::Answer> Commander::next_answer() {
  while (const auto payload = next_payload()) {
    const v1::ServerMessage message = parse_message(*payload);
    if (message.has_answer()) return message.answer();
  }
  return std::nullopt;
}

v1::Answer Commander::ask(const v1::Request& request) {
  send(request);
  if (std::optional<v1::Answer> answer = next_answer()) return *std::move(answer);
  throw std::runtime_error("the server hung up without an answer");
}

std::set<std::uint32_t> Commander::ids_in_role(const std::string& role) {
  v1::Request request;
  v1::FindNpcs& find = *request.mutable_order()->mutable_find_npcs();
  find.set_role(role);
  for (std::set<std::uint32_t> ids;;) {
    const v1::Answer answer = ask(request);
    if (answer.has_refusal()) throw std::runtime_error(answer.refusal().detail());
    for (const v1::Whereabouts& npc : answer.done().npcs()) ids.insert(npc.npc_id());
    if (!answer.done().has_next_npc_id()) return ids;
    find.set_first_npc_id(answer.done().next_npc_id());
  }
}

v1::Request spawn_request(std::uint32_t request_id, const std::string& like) {
  v1::Request request;
  request.set_request_id(request_id);
  request.mutable_order()->mutable_spawn_npc()->set_like(like);
  return request;
}

}  // namespace townsfolk::bench
