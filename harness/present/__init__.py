"""A program's state in the user's terms: names, variables, frames and values."""
