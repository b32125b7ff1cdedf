townsfolk_room(cognition PUBLIC absl::statusor absl::strings PRIVATE fmt::fmt)
