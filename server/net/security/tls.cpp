#include "server/net/security/tls.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>
#include <cstring>
#include <ctime>
#include <new>
#include <utility>

#include "server/net/security/secret_file.h"

namespace townsfolk::net {
namespace {

template <typename Object>
Object* allocated(Object* object) {
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

// The oldest error is the cause. Its reason is a fixed text, and so holds no secret.
std::string take_openssl_reason() {
  const unsigned long code = ERR_peek_error();
  ERR_clear_error();
  const char* reason =
      ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  return reason != nullptr ? reason : "unknown error";
}

absl::Status unusable_file(const std::filesystem::path& file, std::string_view remedy) {
  return absl::InvalidArgumentError(
      fmt::format("cannot use {} ({}): {}", safe_file_name(file), take_openssl_reason(), remedy));
}

}  // namespace

TlsContext::TlsContext() : context_(allocated(SSL_CTX_new(TLS_method())), SSL_CTX_free) {
  SSL_CTX_set_min_proto_version(context_.get(), TLS1_2_VERSION);
  // Game connections are long, so session resumption would save little. Without it, no secret
  // outlives a connection.
  SSL_CTX_set_options(context_.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(context_.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context_.get(), 0);
  SSL_CTX_set_cipher_list(context_.get(), "ECDHE+AESGCM:ECDHE+CHACHA20");
  // Otherwise each session keeps 34 KB of buffers, which are cold whenever it is used.
  SSL_CTX_set_mode(context_.get(), SSL_MODE_RELEASE_BUFFERS);
  // Otherwise OpenSSL asks the terminal for a passphrase.
  SSL_CTX_set_default_passwd_cb(context_.get(), [](char*, int, int, void*) { return -1; });
  ERR_clear_error();
}

absl::StatusOr<TlsContext::Pointer> TlsContext::for_server(const std::filesystem::path& certificate,
                                                           const std::filesystem::path& key) {
  Pointer made(new TlsContext);
  SSL_CTX* const context = made->context_.get();
  if (SSL_CTX_use_certificate_chain_file(context, certificate.c_str()) != 1) {
    return unusable_file(certificate, "give a certificate in PEM, followed by its chain");
  }
  if (SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return unusable_file(key, "give the certificate's own private key, in PEM, with no passphrase");
  }
  return made;
}

absl::StatusOr<TlsContext::Pointer> TlsContext::for_client(
    const std::optional<std::filesystem::path>& trusted) {
  Pointer made(new TlsContext);
  SSL_CTX* const context = made->context_.get();
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  if (!trusted) {
    SSL_CTX_set_default_verify_paths(context);
  } else if (SSL_CTX_load_verify_file(context, trusted->c_str()) != 1) {
    return unusable_file(*trusted, "give the certificates to trust, in PEM");
  }
  return made;
}

std::int64_t TlsContext::expires_at_s() const {
  std::tm end{};
  ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(context_.get())), &end);
  return timegm(&end);
}

bool starts_like_tls(std::string_view bytes) {
  return bytes == "\x16" || bytes.starts_with("\x16\x03");
}

// Lets OpenSSL read and write a session's own buffers.
struct TlsSession::MemoryBio {
  static TlsSession& session_of(BIO* bio) { return *static_cast<TlsSession*>(BIO_get_data(bio)); }

  static int read(BIO* bio, char* into, std::size_t room, std::size_t* count) {
    std::string_view& input = session_of(bio).input_;
    BIO_clear_retry_flags(bio);
    *count = input.copy(into, room);
    input.remove_prefix(*count);
    if (*count == 0) BIO_set_retry_read(bio);
    return *count == 0 ? 0 : 1;
  }

  static int write(BIO* bio, const char* bytes, std::size_t size, std::size_t* count) {
    session_of(bio).output_.append(bytes, size);
    *count = size;
    return 1;
  }

  static BIO* make(TlsSession& session) {
    static const BIO_METHOD* const method = [] {
      BIO_METHOD* fresh = allocated(BIO_meth_new(BIO_TYPE_SOURCE_SINK, "townsfolk"));
      BIO_meth_set_read_ex(fresh, read);
      BIO_meth_set_write_ex(fresh, write);
      BIO_meth_set_ctrl(fresh, [](BIO*, int command, long, void*) {
        return command == BIO_CTRL_FLUSH ? 1L : 0L;
      });
      return fresh;
    }();
    BIO* const bio = allocated(BIO_new(method));
    BIO_set_data(bio, &session);
    BIO_set_init(bio, 1);
    return bio;
  }
};

TlsSession::TlsSession(const TlsContext& context)
    : ssl_(allocated(SSL_new(context.context_.get())), SSL_free) {
  BIO* const carrier = MemoryBio::make(*this);
  SSL_set_bio(ssl_.get(), carrier, carrier);
  SSL_set_accept_state(ssl_.get());
}

TlsSession::TlsSession(const TlsContext& context, const std::string& host) : TlsSession(context) {
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl_.get()), host.c_str()) != 1) {
    SSL_set1_host(ssl_.get(), host.c_str());
    SSL_set_tlsext_host_name(ssl_.get(), host.c_str());
  }
  SSL_set_connect_state(ssl_.get());
  SSL_do_handshake(ssl_.get());
}

absl::Status TlsSession::feed(std::string_view bytes, std::string& plain) {
  input_ = bytes;
  ERR_clear_error();
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;
  int count = 1;
  while (count > 0 && !input_.empty()) {
    count = SSL_read(ssl_.get(), record.data(), static_cast<int>(record.size()));
    if (count > 0) plain.append(record.data(), count);
  }
  input_ = {};
  if (count <= 0 && SSL_get_error(ssl_.get(), count) != SSL_ERROR_WANT_READ) return failure(count);
  if (!waiting_.empty()) write(std::exchange(waiting_, {}));
  return absl::OkStatus();
}

absl::Status TlsSession::failure(int result) const {
  if (SSL_get_error(ssl_.get(), result) == SSL_ERROR_ZERO_RETURN) {
    return absl::CancelledError("the connection was closed");
  }
  const std::string reason = take_openssl_reason();
  if (const long verdict = SSL_get_verify_result(ssl_.get()); verdict != X509_V_OK) {
    return absl::UnauthenticatedError(fmt::format("the server's certificate is not trusted ({})",
                                                  X509_verify_cert_error_string(verdict)));
  }
  return absl::DataLossError(fmt::format("TLS failed ({})", reason));
}

void TlsSession::write(std::string_view plain) {
  std::size_t written = 0;
  if (!established()) {
    waiting_ += plain;
  } else if (!plain.empty()) {
    // This fails only in a session that has ended, which feed() has already reported.
    SSL_write_ex(ssl_.get(), plain.data(), plain.size(), &written);
  }
}

void TlsSession::close() {
  if (established()) SSL_shutdown(ssl_.get());
}

std::string TlsSession::take_output() { return std::exchange(output_, {}); }

bool TlsSession::established() const { return SSL_is_init_finished(ssl_.get()) == 1; }

}  // namespace townsfolk::net
