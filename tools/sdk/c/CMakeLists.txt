# The shared library. It holds its own OpenSSL and C++ runtime, hidden, so that it needs only the C
# library and nothing in it can meet an engine's copy.
find_library(STATIC_SSL_LIBRARY libssl.a)
find_library(STATIC_CRYPTO_LIBRARY libcrypto.a)
if(NOT STATIC_SSL_LIBRARY OR NOT STATIC_CRYPTO_LIBRARY)
  message(WARNING "With no static OpenSSL, the C client library and the engines' tests are left out")
  return()
endif()
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

townsfolk_sources(sources)
add_library(townsfolk_c SHARED ${sources} $<TARGET_OBJECTS:townsfolk_client>)
set_target_properties(townsfolk_c PROPERTIES
  OUTPUT_NAME townsfolk SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/sdk
  CXX_VISIBILITY_PRESET hidden LINK_DEPENDS ${exports})
target_include_directories(townsfolk_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(townsfolk_c PRIVATE
  townsfolk_proto Boost::headers Threads::Threads ${STATIC_SSL_LIBRARY} ${STATIC_CRYPTO_LIBRARY})
# OpenSSL tidies up at exit, so the library stays loaded until then.
target_link_options(townsfolk_c PRIVATE LINKER:--version-script=${exports},-z,nodelete,--gc-sections)
if(NOT TOWNSFOLK_SANITIZE)
  target_link_options(townsfolk_c PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,defs)
endif()
# A game's bytes come a few kilobytes at a time, and Asio takes long to optimise.
set_source_files_properties(socket.cpp PROPERTIES COMPILE_OPTIONS -Og)
configure_file(include/townsfolk.h ${PROJECT_BINARY_DIR}/sdk/townsfolk.h COPYONLY)
