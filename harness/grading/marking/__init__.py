"""The marking of one submission: from pytest's results to scores and reasons."""
