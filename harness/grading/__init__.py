"""Submissions, the sandbox that they run in, their scores, and the reports."""
