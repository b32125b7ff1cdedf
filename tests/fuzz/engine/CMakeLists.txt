# Every build compiles these, and only clang's can link them.
townsfolk_sources(sources)
add_library(fuzz_engine OBJECT ${sources})
target_link_libraries(fuzz_engine PUBLIC townsfolk_fuzz_targets)
target_compile_options(fuzz_engine PRIVATE -Og)
if(NOT TOWNSFOLK_FUZZ)
  return()
endif()

target_compile_options(fuzz_engine PRIVATE -fno-sanitize=all)
add_executable(fuzz)
target_link_libraries(fuzz PRIVATE fuzz_engine)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# No target opens a socket, and Beast takes minutes to instrument.
set(sockets transport/exchange.cpp http/http.cpp game/web_socket_link.cpp)
list(TRANSFORM sockets PREPEND ${PROJECT_SOURCE_DIR}/server/net/)
set_source_files_properties(${sockets} TARGET_DIRECTORY townsfolk_net
  PROPERTIES COMPILE_OPTIONS "-O0;-g0;-fno-sanitize=all")
