#include "server/cluster/transport/tls_probe.h"

#include <netdb.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "server/net/address/address.h"

namespace townsfolk::cluster {
namespace {

constexpr timeval kProbeWait{.tv_sec = 1, .tv_usec = 0};
constexpr std::size_t kGreetingBytesMax = 16'384;

using PeerCertificate = std::unique_ptr<X509, decltype(&X509_free)>;

// A blocking connection. If it could not be made, each step finds nothing.
class Probe {
 public:
  explicit Probe(const net::Address& address) {
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    const std::string port = std::to_string(address.port);
    if (getaddrinfo(address.host.c_str(), port.c_str(), &hints, &found) != 0) return;
    for (const addrinfo* one = found; one != nullptr && socket_ < 0; one = one->ai_next) dial(*one);
    freeaddrinfo(found);
  }
  ~Probe() {
    if (socket_ >= 0) close(socket_);
  }
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;

  // Returns the first line that a NATS server sends, or an empty text if it sends nothing.
  std::string read_greeting() const {
    std::string line;
    char next = 0;
    while (next != '\n' && line.size() < kGreetingBytesMax && recv(socket_, &next, 1, 0) == 1) {
      line += next;
    }
    return line;
  }

  // Gives the server's certificate, unchecked, or null. An empty `name` sends no SNI.
  PeerCertificate shake_hands(std::string name) const {
    if (socket_ < 0) return {nullptr, X509_free};
    const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(
        SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
    const std::unique_ptr<SSL, decltype(&SSL_free)> session(SSL_new(context.get()), SSL_free);
    if (!session) throw std::bad_alloc();
    SSL_set_fd(session.get(), socket_);
    if (!name.empty()) SSL_set_tlsext_host_name(session.get(), name.data());
    SSL_connect(session.get());
    // libnats would report an error that is left in OpenSSL's queue as its own.
    ERR_clear_error();
    return {SSL_get1_peer_certificate(session.get()), X509_free};
  }

 private:
  void dial(const addrinfo& target) {
    socket_ = socket(target.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (socket_ < 0) return;
    for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO}) {
      setsockopt(socket_, SOL_SOCKET, option, &kProbeWait, sizeof kProbeWait);
    }
    if (connect(socket_, target.ai_addr, target.ai_addrlen) == 0) return;
    close(socket_);
    socket_ = -1;
  }

  int socket_ = -1;
};

bool says(const std::string& greeting, const char* flag) {
  const std::size_t start = greeting.find('{');
  if (start == std::string::npos) return false;
  const auto info = nlohmann::json::parse(greeting.substr(start), nullptr, false);
  return info.contains(flag) && info[flag] == true;
}

// `probe` has read the greeting.
bool needs_sni(const Probe& probe, const net::Address& address) {
  const PeerCertificate with_name = probe.shake_hands(address.host);
  if (!with_name) return false;
  const Probe second(address);
  if (second.read_greeting().empty()) return false;
  const PeerCertificate without_name = second.shake_hands("");
  return !without_name || X509_cmp(with_name.get(), without_name.get()) != 0;
}

}  // namespace

std::optional<std::string> find_tls_obstacle(const std::string& url, bool wants_tls) {
  const net::Address address = net::parse_address(url.substr(url.find("://") + 3)).value();
  const Probe probe(address);
  const std::string greeting = probe.read_greeting();
  if (greeting.empty()) {
    if (!Probe(address).shake_hands(address.host)) return std::nullopt;
    return "the server expects the TLS handshake before its greeting, which libnats 3.4 cannot do. "
           "Set handshake_first to \"auto\" in its tls block, or connect past any proxy that ends "
           "TLS or routes by SNI";
  }
  if (says(greeting, "tls_required")) {
    if (!needs_sni(probe, address)) return std::nullopt;
    return "the server chooses its certificate by SNI, which libnats 3.4 does not send. Make the "
           "certificate for this host its first one";
  }
  if (!wants_tls || !says(greeting, "tls_available")) return std::nullopt;
  return "the server has allow_non_tls, and libnats 3.4 speaks TLS only to one that requires it. "
         "Remove allow_non_tls";
}

}  // namespace townsfolk::cluster
