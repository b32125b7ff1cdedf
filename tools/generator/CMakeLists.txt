townsfolk_room(generator PUBLIC townsfolk_world nlohmann_json::nlohmann_json PRIVATE fmt::fmt)
# This code runs once for a command, and compiles far faster so.
set_source_files_properties(json_schema.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Og)
