#pragma once

namespace townsfolk::net {

// Whether the other end of this connected TCP socket is a socket of this machine that belongs to
// this process's user. It is false whenever the kernel cannot tell.
bool peer_is_own_user(int socket);

}  // namespace townsfolk::net
