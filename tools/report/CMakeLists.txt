townsfolk_room(report PUBLIC townsfolk_sim PRIVATE nlohmann_json::nlohmann_json)
