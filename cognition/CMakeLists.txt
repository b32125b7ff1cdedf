townsfolk_room(cognition PUBLIC townsfolk_base absl::inlined_vector absl::statusor absl::strings PRIVATE Eigen3::Eigen hwy::hwy fmt::fmt)
