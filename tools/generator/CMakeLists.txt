townsfolk_room(generator PUBLIC townsfolk_cognition PRIVATE fmt::fmt)
