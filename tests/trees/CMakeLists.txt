townsfolk_tests(trees townsfolk_world nlohmann_json::nlohmann_json)
