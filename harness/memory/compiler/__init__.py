"""The compiler of the user's instructions to actions on the shadow state."""
