# The contract between the simulation and its readers: headers only, and free of Protobuf.
add_library(townsfolk_proto INTERFACE)
target_include_directories(townsfolk_proto INTERFACE ${PROJECT_SOURCE_DIR})
