"""The emulated CPU and its memory."""
