#include "tests/cluster_end_to_end/mock_server.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

namespace townsfolk::bench {
namespace {

sockaddr_in loopback_address(int port) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return address;
}

// False once the connection has ended.
bool pass_on(pollfd& from, int to, const RelayFilter& filter) {
  if (from.revents == 0) return true;
  if (from.events != POLLIN) return false;
  std::string bytes(65'536, '\0');
  const ssize_t count = read(from.fd, bytes.data(), bytes.size());
  if (count <= 0) return false;
  bytes.resize(count);
  if (!filter || filter(bytes)) return write(to, bytes.data(), bytes.size()) >= 0;
  from.events = POLLRDHUP;
  return true;
}

}  // namespace

MockServer::MockServer(std::function<void(int)> serve)
    : serve_(std::move(serve)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  std::signal(SIGPIPE, SIG_IGN);
  sockaddr_in address = loopback_address(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "the mock cannot listen");
  }
  port_ = ntohs(address.sin_port);
  acceptor_ = std::jthread([this] {
    while (true) {
      const int client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
      if (client < 0) return;
      sockets_.push_back(client);
      sessions_.emplace_back([this, client] {
        serve_(client);
        shutdown(client, SHUT_RDWR);
      });
    }
  });
}

MockServer::~MockServer() {
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  for (const int client : sockets_) shutdown(client, SHUT_RDWR);
  sessions_.clear();
  for (const int client : sockets_) close(client);
  close(listener_);
}

void relay(int client, int port, const RelayFilter& to_server, const RelayFilter& to_client) {
  const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  for (const int end : {client, server}) setsockopt(end, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  const sockaddr_in address = loopback_address(port);
  bool open = connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  std::array<pollfd, 2> ends{{{client, POLLIN, 0}, {server, POLLIN, 0}}};
  while (open && poll(ends.data(), ends.size(), -1) > 0) {
    open = pass_on(ends[0], server, to_server) && pass_on(ends[1], client, to_client);
  }
  close(server);
}

void greet_and_shake_hands(int client, const std::string& greeting, const CertificateFiles& unnamed,
                           const CertificateFiles& named) {
  if (write(client, greeting.data(), greeting.size()) < 0) return;
  std::array<const CertificateFiles*, 2> choices = {&unnamed, &named};
  const auto choose = [](SSL* session, void* closure) {
    const bool has_name = SSL_get_servername(session, TLSEXT_NAMETYPE_host_name) != nullptr;
    const CertificateFiles& files =
        *static_cast<const CertificateFiles**>(closure)[has_name ? 1 : 0];
    SSL_use_certificate_chain_file(session, files.certificate.c_str());
    return SSL_use_PrivateKey_file(session, files.key.c_str(), SSL_FILETYPE_PEM);
  };
  SSL_CTX* context = SSL_CTX_new(TLS_server_method());
  SSL_CTX_set_cert_cb(context, choose, static_cast<void*>(choices.data()));
  SSL* session = SSL_new(context);
  SSL_set_fd(session, client);
  SSL_accept(session);
  SSL_free(session);
  SSL_CTX_free(context);
}

}  // namespace townsfolk::bench
