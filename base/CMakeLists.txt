townsfolk_room(base PUBLIC absl::statusor PRIVATE absl::strings ICU::uc)
