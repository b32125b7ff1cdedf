townsfolk_tests(learning townsfolk_scene townsfolk_report townsfolk_processes hwy::hwy
  nlohmann_json::nlohmann_json pugixml)
