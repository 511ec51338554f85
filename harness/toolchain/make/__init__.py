"""A reader of Makefiles, which works out the commands of a build and runs none of them."""
