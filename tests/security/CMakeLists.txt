townsfolk_tests(security townsfolk_processes townsfolk_net OpenSSL::Crypto absl::strings fmt::fmt)
