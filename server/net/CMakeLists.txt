townsfolk_room(net
  PUBLIC townsfolk_stream
  PRIVATE townsfolk_base Boost::headers Threads::Threads absl::strings fmt::fmt OpenSSL::SSL cpp-jwt::cpp-jwt)
# Reading a request or a token is never the bottleneck, and their libraries take long to optimise.
set_source_files_properties(transport/exchange.cpp http/http.cpp security/token.cpp game/web_socket_link.cpp
  PROPERTIES COMPILE_OPTIONS -Og)
