"""Explanations of a run that does not end."""
