"""The rules and the rubric of each bundled game. Each `rubric.py` is an ordinary assignment."""
