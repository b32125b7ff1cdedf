#include "tools/cli/arguments/server_arguments.h"

#include <fmt/core.h>

#include <random>

#include "proto/framing.h"
#include "proto/protocol.h"
#include "server/net/transport/exchange.h"
#include "townsfolk/v1/client.pb.h"
#include "townsfolk/v1/server.pb.h"

namespace townsfolk::cli {
namespace {

std::uint64_t draw_resume_key() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>(1)(device);
}

std::string hello_and_request(const v1::Request& request, const std::string& token,
                              std::uint64_t resume_key) {
  std::string bytes;
  v1::ClientMessage message;
  v1::Hello& hello = *message.mutable_hello();
  hello.set_protocol_version(proto::kProtocolVersion);
  hello.set_spectator(true);
  hello.set_token(token);
  hello.set_stay_on_reload(true);
  // A request with no id is never sent again.
  if (request.request_id() != 0) hello.set_resume_key(resume_key);
  proto::append_framed(message, bytes);
  *message.mutable_request() = request;
  proto::append_framed(message, bytes);
  return bytes;
}

// Reads the server's messages up to its answer, or up to its reason for closing.
struct ServerReply {
  // Returns true once there is nothing more to read.
  bool take(std::string_view bytes) {
    deframer.feed(bytes);
    while (const auto message = deframer.next()) {
      const bool read =
          last.ParseFromArray(message->payload.data(), static_cast<int>(message->payload.size()));
      was_welcomed = was_welcomed || last.has_welcome();
      if (!read || last.has_answer() || last.has_close()) return true;
    }
    return deframer.oversized();
  }

  proto::Deframer deframer{proto::kServerMessageBytesMax};
  v1::ServerMessage last;
  bool was_welcomed = false;
};

}  // namespace

RemoteServer::RemoteServer(net::Address address, net::Credentials credentials)
    : address_(std::move(address)),
      credentials_(std::move(credentials)),
      resume_key_(draw_resume_key()) {}

absl::StatusOr<v1::Answer> RemoteServer::ask(const v1::Request& request) const {
  ServerReply reply;
  const absl::Status status = net::exchange(
      address_, credentials_.tls.get(), hello_and_request(request, credentials_.token, resume_key_),
      [&reply](std::string_view bytes) { return reply.take(bytes); });
  if (reply.last.has_answer()) return reply.last.answer();
  const v1::Close& close = reply.last.close();
  if (reply.was_welcomed &&
      (absl::IsDeadlineExceeded(status) || close.reason() == v1::CLOSE_REASON_SILENT)) {
    return absl::DeadlineExceededError(fmt::format(
        "{} did not answer in time, and may still carry out the request; look at its log",
        address_.text()));
  }
  if (close.reason() == v1::CLOSE_REASON_BAD_TOKEN && credentials_.token.empty()) {
    return absl::AbortedError(close.detail() + "; give it in --token-file or TOWNSFOLK_TOKEN");
  }
  if (reply.last.has_close()) return absl::AbortedError(close.detail());
  if (absl::IsUnauthenticated(status)) {
    return absl::AbortedError(std::string(status.message()) +
                              ": check the host in --connect, and --tls-ca");
  }
  return absl::UnavailableError(
      fmt::format("{}; is {} the game port of a running `townsfolk serve`{}?",
                  status.ok() ? "the answer cannot be read" : std::string(status.message()),
                  address_.text(), credentials_.tls ? " that has --tls-cert" : ""));
}

std::vector<Option> ServerArguments::options() {
  return join_options(
      {{{"--connect", "HOST:PORT", "The server's game port (127.0.0.1:7400)", &connect}},
       access.options()});
}

int ServerArguments::run(const std::function<int(const RemoteServer&)>& work) const {
  const absl::StatusOr<net::Address> address = net::parse_address(connect);
  if (!address.ok()) return bad_usage("--connect: " + std::string(address.status().message()));
  const absl::StatusOr<net::Credentials> credentials = access.credentials();
  if (!credentials.ok()) return fail(std::string(credentials.status().message()));
  return work(RemoteServer(*address, *credentials));
}

}  // namespace townsfolk::cli
