find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(cpp-jwt CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(Protobuf REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(glm CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(tinyobjloader CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)

# The JSON form of orders needs all of Protobuf. Loading that as a shared library would slow the
# start of every command, so the archive is used where there is one.
find_library(PROTOBUF_RUNTIME NAMES libprotobuf.a protobuf REQUIRED)
add_library(protobuf_runtime UNKNOWN IMPORTED)
set_target_properties(protobuf_runtime PROPERTIES
  IMPORTED_LOCATION ${PROTOBUF_RUNTIME} INTERFACE_INCLUDE_DIRECTORIES ${Protobuf_INCLUDE_DIRS}
  INTERFACE_LINK_LIBRARIES "ZLIB::ZLIB;Threads::Threads")

# Debian's CMake package for the NATS client names files that it does not install.
find_package(PkgConfig REQUIRED)
pkg_check_modules(nats REQUIRED IMPORTED_TARGET libnats)

# libcsv ships no CMake package. Its static library spares each start one more shared one.
find_library(CSV_LIBRARY NAMES libcsv.a csv REQUIRED)
add_library(csv UNKNOWN IMPORTED)
set_target_properties(csv PROPERTIES IMPORTED_LOCATION ${CSV_LIBRARY})

# Debian's shared tinygltf loads an image library at each start. So its header is compiled here,
# without images or files.
find_path(TINYGLTF_INCLUDE_DIR tiny_gltf.h REQUIRED)
file(CONFIGURE OUTPUT generated/tinygltf.cc
  CONTENT "#include <fstream>\n#define TINYGLTF_IMPLEMENTATION\n#include <tiny_gltf.h>\n")
add_library(tinygltf STATIC ${PROJECT_BINARY_DIR}/generated/tinygltf.cc)
set_target_properties(tinygltf PROPERTIES UNITY_BUILD OFF)
target_include_directories(tinygltf SYSTEM PUBLIC ${TINYGLTF_INCLUDE_DIR})
# Draco's archive has another build of tinygltf, so this one gets a namespace of its own.
target_compile_definitions(tinygltf PUBLIC tinygltf=townsfolk_tinygltf
  TINYGLTF_NO_FS TINYGLTF_NO_EXTERNAL_IMAGE TINYGLTF_NO_STB_IMAGE TINYGLTF_NO_STB_IMAGE_WRITE)
target_compile_options(tinygltf PRIVATE -O1 -w)
target_link_libraries(tinygltf PRIVATE nlohmann_json::nlohmann_json)

# Draco's archive spares each start a large shared library. Debian has no archive of meshoptimizer.
find_library(DRACO_LIBRARY NAMES libdraco.a draco REQUIRED)
find_path(DRACO_INCLUDE_DIR draco/compression/decode.h REQUIRED)
add_library(draco UNKNOWN IMPORTED)
set_target_properties(draco PROPERTIES
  IMPORTED_LOCATION ${DRACO_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${DRACO_INCLUDE_DIR})
find_package(meshoptimizer CONFIG REQUIRED)

# Recast ships no CMake package in Debian. This makes the targets recast, detour and detourcrowd.
find_path(RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation REQUIRED)
foreach(library IN ITEMS Recast Detour DetourCrowd)
  string(TOLOWER ${library} target)
  find_library(${library}_LIBRARY ${library} REQUIRED)
  add_library(${target} UNKNOWN IMPORTED)
  set_target_properties(${target} PROPERTIES
    IMPORTED_LOCATION ${${library}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${RECAST_INCLUDE_DIR})
endforeach()
