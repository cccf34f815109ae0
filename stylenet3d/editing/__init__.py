"""Edits of a user's own mesh or cloud, in NumPy. Lengths are for shapes in the unit ball."""
