/* libcpp includes this, for the translations that are not built. */
