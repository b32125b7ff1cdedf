townsfolk_tests(commands townsfolk_processes absl::strings nlohmann_json::nlohmann_json pugixml)
