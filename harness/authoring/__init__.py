"""The tools of an assignment's author: writing one, testing its tests, and handing it out."""
