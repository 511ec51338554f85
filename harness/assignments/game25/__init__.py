"""Card Game 25."""
