townsfolk_room(bot
  PUBLIC townsfolk_client townsfolk_net
  PRIVATE townsfolk_cognition Boost::headers fmt::fmt)
