#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct ssl_ctx_st;
struct ssl_st;

namespace townsfolk::net {

// The settings and certificates that one side of TLS shares among its sessions. Sessions may
// outlive it.
class TlsContext {
 public:
  using Pointer = std::shared_ptr<const TlsContext>;

  // Both files are PEM. The certificate may be followed by its chain.
  static absl::StatusOr<Pointer> for_server(const std::filesystem::path& certificate,
                                            const std::filesystem::path& key);
  // Trusts the certificates in that file alone, or else the system's.
  static absl::StatusOr<Pointer> for_client(const std::optional<std::filesystem::path>& trusted);

  // Returns when the server's certificate expires, in Unix seconds.
  std::int64_t expires_at_s() const;

 private:
  friend class TlsSession;
  TlsContext();

  std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> context_;
};

// Whether a connection's first bytes are those of a TLS handshake.
bool starts_like_tls(std::string_view bytes);

// One end of a TLS connection, with no socket: the caller transports its bytes. After any call
// there may be output for the peer.
class TlsSession {
 public:
  // A server's end.
  explicit TlsSession(const TlsContext& context);
  // A client's end, which accepts only a certificate for `host`, a name or an IP address.
  TlsSession(const TlsContext& context, const std::string& host);
  TlsSession(const TlsSession&) = delete;
  TlsSession& operator=(const TlsSession&) = delete;

  // Takes bytes from the peer, and appends the decrypted data to `plain`. An error ends the
  // session. It is `Cancelled` if the peer closed the session cleanly.
  absl::Status feed(std::string_view bytes, std::string& plain);
  // Data that is written during the handshake is sent after it.
  void write(std::string_view plain);
  void close();
  std::string take_output();

  bool established() const;

 private:
  struct MemoryBio;
  absl::Status failure(int result) const;

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
  std::string_view input_;
  std::string output_;
  std::string waiting_;
};

}  // namespace townsfolk::net
