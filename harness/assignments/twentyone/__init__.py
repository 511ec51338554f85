"""Twenty-one: reading what a submission prints, judging it, and steering it to the rare cases."""
