townsfolk_tests(client townsfolk_client townsfolk_stream townsfolk_cognition absl::strings fmt::fmt)
