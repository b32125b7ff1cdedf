# Runs the real program, for the load benchmarks and the end-to-end tests.
townsfolk_room(processes PUBLIC nlohmann_json::nlohmann_json PRIVATE fmt::fmt OpenSSL::Crypto)
target_compile_definitions(townsfolk_processes PRIVATE TOWNSFOLK_PROGRAM="$<TARGET_FILE:townsfolk>")
target_compile_options(townsfolk_processes PRIVATE -Og)
add_dependencies(townsfolk_processes townsfolk)
