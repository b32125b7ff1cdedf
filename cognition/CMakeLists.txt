townsfolk_room(cognition PUBLIC absl::statusor absl::strings PRIVATE Eigen3::Eigen hwy::hwy fmt::fmt)
