#include "tests/cluster_end_to_end/nats_operator.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <openssl/evp.h>

#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <vector>

namespace townsfolk::bench {
namespace {

// An nkey's text begins with letters that tell its kind.
enum class NkeyKind : std::uint8_t { kAccount = 0, kOperator = 'O' - 'A', kUser = 'U' - 'A' };
constexpr unsigned kSeedLetter = 'S' - 'A';

using KeyBytes = std::array<std::uint8_t, 32>;

// The CRC of XMODEM.
unsigned crc16(const std::vector<std::uint8_t>& bytes) {
  unsigned crc = 0;
  for (const unsigned byte : bytes) {
    crc ^= byte << 8;
    for (int bit = 0; bit < 8; ++bit)
      crc = ((crc << 1) ^ ((crc & 0x8000) != 0 ? 0x1021 : 0)) & 0xffff;
  }
  return crc;
}

// The prefix, the key and a checksum, in base 32 without padding.
std::string nkey_text(std::vector<std::uint8_t> bytes, const KeyBytes& key) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
  for (const std::uint8_t byte : key) bytes.push_back(byte);
  const unsigned crc = crc16(bytes);
  bytes.push_back(crc & 0xff);
  bytes.push_back(crc >> 8);
  std::string text;
  unsigned pending = 0;
  int pending_bits = 0;
  for (const unsigned byte : bytes) {
    pending = (pending << 8) | byte;
    for (pending_bits += 8; pending_bits >= 5; pending_bits -= 5)
      text += kDigits[(pending >> (pending_bits - 5)) & 31];
  }
  if (pending_bits > 0) text += kDigits[(pending << (5 - pending_bits)) & 31];
  return text;
}

class Nkey {
 public:
  explicit Nkey(NkeyKind kind) : letter_(static_cast<unsigned>(kind)) {}

  std::string public_text() const {
    return nkey_text({static_cast<std::uint8_t>(letter_ << 3)}, raw(EVP_PKEY_get_raw_public_key));
  }

  std::string seed_text() const {
    return nkey_text({static_cast<std::uint8_t>((kSeedLetter << 3) | (letter_ >> 2)),
                      static_cast<std::uint8_t>(letter_ << 6)},
                     raw(EVP_PKEY_get_raw_private_key));
  }

  // Returns a signed JWT. `members` go in its claim `nats`.
  std::string vouch_for(const Nkey& subject, std::string_view members) const {
    const std::string claims =
        fmt::format(R"({{"iss":"{}","sub":"{}","iat":1,"nats":{{"version":2,{}}}}})", public_text(),
                    subject.public_text(), members);
    const std::string body = absl::WebSafeBase64Escape(R"({"typ":"JWT","alg":"ed25519-nkey"})") +
                             '.' + absl::WebSafeBase64Escape(claims);
    return body + '.' + absl::WebSafeBase64Escape(sign(body));
  }

 private:
  KeyBytes raw(int (*get)(const EVP_PKEY*, unsigned char*, std::size_t*)) const {
    KeyBytes bytes{};
    std::size_t size = bytes.size();
    if (get(key_.get(), bytes.data(), &size) != 1) throw std::runtime_error("OpenSSL made no key");
    return bytes;
  }

  std::string sign(std::string_view text) const {
    const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                     EVP_MD_CTX_free);
    std::string signature(64, '\0');
    std::size_t size = signature.size();
    if (EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key_.get()) != 1 ||
        EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                       reinterpret_cast<const unsigned char*>(text.data()), text.size()) != 1) {
      throw std::runtime_error("OpenSSL did not sign");
    }
    return signature;
  }

  unsigned letter_;
  std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key_{
      EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free};
};

}  // namespace

NatsOperator make_nats_operator() {
  const Nkey owner(NkeyKind::kOperator);
  // JetStream does not start without a system account.
  const Nkey system_account(NkeyKind::kAccount);
  const Nkey account(NkeyKind::kAccount);
  const Nkey user(NkeyKind::kUser);
  // A limit that is left out is 0.
  const std::string unlimited = R"("subs":-1,"data":-1,"payload":-1)";
  const std::string account_jwt = owner.vouch_for(
      account, R"("type":"account","limits":{"conn":-1,"mem_storage":-1,"disk_storage":-1,)"
               R"("streams":-1,"consumer":-1,)" +
                   unlimited + '}');
  return {fmt::format("operator: \"{0}\"\nsystem_account: {1}\nresolver: MEMORY\n"
                      "resolver_preload: {{{1}: \"{2}\", {3}: \"{4}\"}}\n",
                      owner.vouch_for(owner, R"("type":"operator")"), system_account.public_text(),
                      owner.vouch_for(system_account, R"("type":"account")"), account.public_text(),
                      account_jwt),
          fmt::format("-----BEGIN NATS USER JWT-----\n{}\n------END NATS USER JWT------\n\n"
                      "-----BEGIN USER NKEY SEED-----\n{}\n------END USER NKEY SEED------\n",
                      account.vouch_for(user, R"("type":"user",)" + unlimited), user.seed_text())};
}

}  // namespace townsfolk::bench
