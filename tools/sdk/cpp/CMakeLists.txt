# No Protobuf, Abseil or fmt: these objects also go into the shared library, and so into engines
# that have copies of their own.
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
townsfolk_room(client PUBLIC townsfolk_proto)
target_include_directories(townsfolk_client SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
set_target_properties(townsfolk_client PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
