"""The debug adapter: a debug session, served to an editor by the Debug Adapter Protocol."""
