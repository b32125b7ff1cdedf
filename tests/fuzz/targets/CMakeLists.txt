townsfolk_room(fuzz_targets
  PUBLIC townsfolk_test_support
  PRIVATE townsfolk_app townsfolk_store townsfolk_client absl::strings OpenSSL::Crypto)
# The director's tests join an instance and a stream without a socket, as these need to.
target_sources(townsfolk_fuzz_targets PRIVATE ../../server/director/office.cpp)
target_compile_options(townsfolk_fuzz_targets PRIVATE -Og)
