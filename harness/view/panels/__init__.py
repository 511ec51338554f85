"""The contents of the page's panels."""
