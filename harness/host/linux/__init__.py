"""The services that only a Linux host has."""
