# The contract between the simulation and its readers: headers only, and free of Protobuf.
add_library(townsfolk_proto INTERFACE)
target_include_directories(townsfolk_proto INTERFACE ${PROJECT_SOURCE_DIR})

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB protos CONFIGURE_DEPENDS townsfolk/v1/*.proto)
list(TRANSFORM protos REPLACE ".*/(townsfolk/v1/.*)\\.proto" "${generated}/\\1" OUTPUT_VARIABLE stems)
list(TRANSFORM stems APPEND .pb.cc OUTPUT_VARIABLE message_sources)
list(TRANSFORM stems APPEND .pb.h OUTPUT_VARIABLE message_headers)
add_custom_command(
  OUTPUT ${message_sources} ${message_headers}
  COMMAND protobuf::protoc --cpp_out=lite:${generated} -I ${CMAKE_CURRENT_SOURCE_DIR} ${protos}
  DEPENDS ${protos})
add_custom_target(wire_messages DEPENDS ${message_headers})
add_dependencies(generated_sources wire_messages)

# The messages, their framing and the motion codec.
townsfolk_room(wire PUBLIC townsfolk_proto protobuf_runtime)
target_sources(townsfolk_wire PRIVATE ${message_sources})
set_source_files_properties(${message_sources} PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -w)
target_include_directories(townsfolk_wire SYSTEM PUBLIC ${generated})
add_dependencies(townsfolk_wire wire_messages)
