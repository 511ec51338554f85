"""The commands of an assignment's author, and the plugin that runs in a kit."""
