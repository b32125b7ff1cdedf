# A stray comma.
, name: x
