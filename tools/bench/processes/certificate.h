#pragma once

#include <filesystem>
#include <string>

namespace townsfolk::bench {

struct CertificateFiles {
  std::string certificate;
  std::string key;
};

// Writes certificate.pem and key.pem in the folder: self-signed, P-256, and valid for a day.
// `names` is in the form of OpenSSL's subjectAltName.
CertificateFiles make_certificate(const std::filesystem::path& folder,
                                  const std::string& names = "DNS:localhost,IP:127.0.0.1");

}  // namespace townsfolk::bench
