townsfolk_tests(nav townsfolk_nav detour fmt::fmt TBB::tbb hwy::hwy absl::strings ZLIB::ZLIB zstd::libzstd_shared
  nlohmann_json::nlohmann_json draco meshoptimizer::meshoptimizer)
