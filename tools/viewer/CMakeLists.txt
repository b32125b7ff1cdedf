file(GLOB_RECURSE inputs CONFIGURE_DEPENDS src/* page/* ../../proto/*.proto)
# Not below that folder, where the generated messages come and go.
file(GLOB library CONFIGURE_DEPENDS ../sdk/typescript/src/*.ts)
set(embedded ${PROJECT_BINARY_DIR}/generated/viewer_files.cpp)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${TOWNSFOLK_WEB} viewer ${embedded}
  DEPENDS ${inputs} ${library} embed.js ${PROJECT_SOURCE_DIR}/package-lock.json
  COMMENT "Bundling the viewer")

add_library(townsfolk_viewer STATIC ${embedded})
target_include_directories(townsfolk_viewer PUBLIC ${PROJECT_SOURCE_DIR})
set_target_properties(townsfolk_viewer PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
