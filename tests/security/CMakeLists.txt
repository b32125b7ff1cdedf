townsfolk_tests(security
  townsfolk_processes townsfolk_clusters townsfolk_net OpenSSL::Crypto absl::strings fmt::fmt)
target_compile_definitions(security_tests PRIVATE TOWNSFOLK_PROGRAM="$<TARGET_FILE:townsfolk>")
