# Run with -P. Writes OUTPUT, which defines sim::source_digest() as a hash of the files in LIST.
file(STRINGS ${LIST} files)
set(hashes "")
foreach(file IN LISTS files)
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 digest ${hashes})
string(SUBSTRING ${digest} 0 16 digest)
file(WRITE ${OUTPUT} "#include \"server/sim/source_digest.h\"
std::uint64_t townsfolk::sim::source_digest() { return 0x${digest}; }
")
