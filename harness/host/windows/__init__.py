"""The services that Windows has in a way of its own."""
