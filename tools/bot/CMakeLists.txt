townsfolk_room(bot
  PUBLIC townsfolk_client townsfolk_net absl::status
  PRIVATE townsfolk_cognition Boost::headers fmt::fmt)
