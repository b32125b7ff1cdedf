# The generated messages are LITE and have no descriptors, so the program embeds them for JSON.
file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/townsfolk/v1/*.proto)
set(descriptors ${PROJECT_BINARY_DIR}/generated/wire_descriptors)
add_custom_command(
  OUTPUT ${descriptors}.inc
  COMMAND protobuf::protoc --descriptor_set_out=${descriptors}.binpb --include_imports
          -I ${PROJECT_SOURCE_DIR}/proto ${protos}
  COMMAND ${CMAKE_COMMAND} -DINPUT=${descriptors}.binpb -DOUTPUT=${descriptors}.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/list_bytes.cmake
  DEPENDS ${protos})
add_custom_target(wire_descriptors DEPENDS ${descriptors}.inc)
add_dependencies(generated_sources wire_descriptors)

townsfolk_room(scenario
  PUBLIC townsfolk_host townsfolk_report
  PRIVATE absl::strings nlohmann_json::nlohmann_json)
add_dependencies(townsfolk_scenario wire_descriptors)
