townsfolk_room(net
  PUBLIC townsfolk_stream
  PRIVATE Boost::headers Threads::Threads absl::strings fmt::fmt)
# Reading a request is never the bottleneck, and Beast takes long to optimise.
set_source_files_properties(exchange.cpp http.cpp web_socket_link.cpp PROPERTIES COMPILE_OPTIONS -Og)
