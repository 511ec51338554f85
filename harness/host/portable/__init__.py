"""Stand-ins, made of what Python has everywhere, for services that only Linux has."""
