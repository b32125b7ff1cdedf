#include "server/net/address/peer_user.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <optional>

namespace townsfolk::net {
namespace {

// The user `nobody`. In a user namespace, the kernel gives this id for every user outside it.
constexpr uid_t kOverflowUser = 65'534;

union SocketAddress {
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;
};

struct DiagRequest {
  nlmsghdr header;
  inet_diag_req_v2 query;
};

struct DiagReply {
  nlmsghdr header;
  inet_diag_msg socket;
};

// `get` is getpeername or getsockname. Gives the address's family, or nothing if the call fails.
std::optional<sa_family_t> read_endpoint(int (*get)(int, sockaddr*, socklen_t*), int socket,
                                         __be32* host, __be16& port) {
  SocketAddress address{};
  socklen_t size = sizeof address;
  if (get(socket, &address.any, &size) != 0) return std::nullopt;
  if (address.any.sa_family == AF_INET) {
    *host = address.v4.sin_addr.s_addr;
    port = address.v4.sin_port;
  } else {
    std::memcpy(host, &address.v6.sin6_addr, sizeof address.v6.sin6_addr);
    port = address.v6.sin6_port;
  }
  return address.any.sa_family;
}

// Builds the query for the peer's socket. Returns nothing once the connection has been reset.
std::optional<inet_diag_req_v2> query_for_peer(int socket) {
  inet_diag_req_v2 query{.sdiag_protocol = IPPROTO_TCP, .idiag_states = ~0U};
  inet_diag_sockid& id = query.id;
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
  const auto family = read_endpoint(getpeername, socket, id.idiag_src, id.idiag_sport);
  if (!family || !read_endpoint(getsockname, socket, id.idiag_dst, id.idiag_dport)) {
    return std::nullopt;
  }
  query.sdiag_family = static_cast<__u8>(*family);
  return query;
}

// See sock_diag(7). The kernel answers during send(), so nothing here waits.
std::optional<inet_diag_msg> find_socket(const inet_diag_req_v2& query) {
  const int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (kernel < 0) return std::nullopt;
  const DiagRequest request{{sizeof(DiagRequest), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST}, query};
  DiagReply reply{};
  const bool found = send(kernel, &request, sizeof request, 0) == sizeof request &&
                     recv(kernel, &reply, sizeof reply, MSG_DONTWAIT) == sizeof reply &&
                     reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
  close(kernel);
  return found ? std::optional(reply.socket) : std::nullopt;
}

}  // namespace

bool peer_is_own_user(int socket) {
  const std::optional<inet_diag_req_v2> query = query_for_peer(socket);
  const std::optional<inet_diag_msg> peer = query ? find_socket(*query) : std::nullopt;
  if (!peer) return false;
  // If the peer's socket is gone, the kernel gives a listener on the same port, if there is one.
  if (peer->id.idiag_dport != query->id.idiag_dport) return false;
  // A socket that its process has closed has no inode, and may be reported as root's.
  if (peer->idiag_inode == 0) return false;
  // If the connection was reset meanwhile, another socket may have taken the peer's port.
  if (!query_for_peer(socket)) return false;
  return peer->idiag_uid == geteuid() && peer->idiag_uid != kOverflowUser;
}

}  // namespace townsfolk::net
