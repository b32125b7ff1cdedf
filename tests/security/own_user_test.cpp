// With no key, only the server's own user is a director.
#include <arpa/inet.h>
#include <netdb.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include "server/net/address/peer_user.h"
#include "tests/security/guarded_town.h"
#include "tools/bench/clusters/cluster.h"
#include "townsfolk/v1/client.pb.h"

namespace townsfolk::test {
namespace {

using ::testing::HasSubstr;

constexpr uid_t kAnotherUser = 12'345;

// The sockets that this thread makes meanwhile belong to another user.
struct AsAnotherUser {
  AsAnotherUser() { setfsuid(kAnotherUser); }
  ~AsAnotherUser() { setfsuid(0); }
};

// Both ends of a TCP connection.
struct SocketPair {
  SocketPair(const char* listen_on, const char* connect_to) {
    addrinfo* const own = address_of(listen_on, "0");
    const int listener = socket(own->ai_family, SOCK_STREAM, 0);
    socklen_t size = own->ai_addrlen;
    EXPECT_EQ(bind(listener, own->ai_addr, size), 0);
    listen(listener, 1);
    getsockname(listener, own->ai_addr, &size);
    // The port is at the same offset in both families.
    const auto port = ntohs(reinterpret_cast<const sockaddr_in*>(own->ai_addr)->sin_port);
    addrinfo* const other = address_of(connect_to, std::to_string(port));
    client = socket(other->ai_family, SOCK_STREAM, 0);
    if (connect(client, other->ai_addr, other->ai_addrlen) == 0) {
      accepted = accept(listener, nullptr, nullptr);
    }
    EXPECT_GE(accepted, 0);
    close(listener);
    freeaddrinfo(own);
    freeaddrinfo(other);
  }
  ~SocketPair() {
    close(client);
    close(accepted);
  }

  static addrinfo* address_of(const char* host, const std::string& port) {
    addrinfo* found = nullptr;
    if (getaddrinfo(host, port.c_str(), nullptr, &found) != 0) throw std::runtime_error(host);
    return found;
  }

  int client = -1;
  int accepted = -1;
};

// Many containers have no address ::1.
bool has_ipv6_loopback() {
  const sockaddr_in6 address{.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback};
  const int probe = socket(AF_INET6, SOCK_STREAM, 0);
  const bool bound = bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  close(probe);
  return bound;
}

class OwnUser : public GuardedTown {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "only root can make a socket of another user";
  }

  static v1::ClientRole role_over(const Way& way) {
    Caller caller(way);
    EXPECT_EQ(caller.hello(), "welcome");
    return caller.last().welcome().role();
  }

  static void expect_that_only_the_own_user_directs(const bench::RunningServer& running) {
    for (const Way& way : {Way{running.game_port()}, Way{running.http_port(), true}}) {
      EXPECT_EQ(role_over(way), v1::CLIENT_ROLE_DIRECTOR);
      const AsAnotherUser other;
      EXPECT_EQ(role_over(way), v1::CLIENT_ROLE_PLAYER);
    }
  }
};
using SlowOwnUser = OwnUser;

TEST_F(OwnUser, AnotherUserOfThisMachineIsAPlayerAndMayStillScrape) {
  start({});
  expect_that_only_the_own_user_directs(server());
  const AsAnotherUser other;
  EXPECT_THAT(Caller(http()).get("/metrics"), HasSubstr("townsfolk_npcs 1"));
}

TEST_F(SlowOwnUser, SoItIsAtAGatewayAndAtAServerOfACluster) {
  bench::Cluster cluster({.world = read_file(world), .columns = 1});
  expect_that_only_the_own_user_directs(cluster.add_server());
  expect_that_only_the_own_user_directs(cluster.add_gateway());
}

TEST_F(OwnUser, TheRefusalSaysWhatToDo) {
  start({});
  const AsAnotherUser other;
  Caller caller(tcp());
  ASSERT_EQ(caller.hello(), "welcome");
  v1::ClientMessage status;
  status.mutable_request()->mutable_status();
  std::string bytes;
  proto::append_framed(status, bytes);
  caller.write(bytes);
  ASSERT_EQ(caller.wait_for(v1::ServerMessage::kAnswer, "answer"), "answer");
  EXPECT_THAT(caller.last().answer().refusal().detail(),
              ::testing::AllOf(HasSubstr("--key-file"), HasSubstr("as the user that it runs as")));
}

TEST_F(OwnUser, TheKernelTellsTheOwnerInEachAddressFamily) {
  for (const auto& [listen_on, connect_to] : {std::pair{"127.0.0.1", "127.0.0.1"},
                                              {"::1", "::1"},
                                              {"::ffff:127.0.0.1", "127.0.0.1"},
                                              {"127.0.0.1", "::ffff:127.0.0.1"}}) {
    if (std::string_view(listen_on).starts_with("::1") && !has_ipv6_loopback()) continue;
    SCOPED_TRACE(std::string(listen_on) + " from " + connect_to);
    EXPECT_TRUE(net::peer_is_own_user(SocketPair(listen_on, connect_to).accepted));
    const AsAnotherUser other;
    EXPECT_FALSE(net::peer_is_own_user(SocketPair(listen_on, connect_to).accepted));
  }
}

// The kernel reports some closed sockets as root's, and this test runs as root.
TEST_F(OwnUser, ASocketThatWasClosedIsNobodys) {
  SocketPair pair("127.0.0.1", "127.0.0.1");
  shutdown(pair.client, SHUT_WR);
  EXPECT_TRUE(net::peer_is_own_user(pair.accepted));
  close(std::exchange(pair.client, -1));
  EXPECT_FALSE(net::peer_is_own_user(pair.accepted));
  EXPECT_FALSE(net::peer_is_own_user(-1));
}

}  // namespace
}  // namespace townsfolk::test
