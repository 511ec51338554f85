"""A class's results: decisions, reports and the course's gradebook."""
