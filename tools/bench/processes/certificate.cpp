#include "tools/bench/processes/certificate.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>
#include <stdexcept>

namespace townsfolk::bench {

CertificateFiles make_certificate(const std::filesystem::path& folder, const std::string& names) {
  CertificateFiles files{folder / "certificate.pem", folder / "key.pem"};
  const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key(
      EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const std::unique_ptr<X509, void (*)(X509*)> certificate(X509_new(), X509_free);
  const std::unique_ptr<X509_EXTENSION, void (*)(X509_EXTENSION*)> alternative_names(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, names.c_str()),
      X509_EXTENSION_free);
  if (!key || !certificate || !alternative_names) throw std::runtime_error("OpenSSL failed");

  X509* const made = certificate.get();
  X509_set_version(made, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(made), 1);
  X509_gmtime_adj(X509_getm_notBefore(made), -60);
  X509_gmtime_adj(X509_getm_notAfter(made), 86'400);
  X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("townsfolk test"), -1, -1, 0);
  X509_set_issuer_name(made, X509_get_subject_name(made));
  X509_add_ext(made, alternative_names.get(), -1);
  X509_set_pubkey(made, key.get());

  using File = std::unique_ptr<BIO, void (*)(BIO*)>;
  const File certificate_file(BIO_new_file(files.certificate.c_str(), "w"), BIO_free_all);
  const File key_file(BIO_new_file(files.key.c_str(), "w"), BIO_free_all);
  if (!certificate_file || !key_file || X509_sign(made, key.get(), EVP_sha256()) == 0 ||
      PEM_write_bio_X509(certificate_file.get(), made) != 1 ||
      PEM_write_bio_PrivateKey(key_file.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) !=
          1) {
    throw std::runtime_error("cannot write a certificate in " + folder.string());
  }
  return files;
}

}  // namespace townsfolk::bench
