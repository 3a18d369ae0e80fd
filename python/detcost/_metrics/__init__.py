"""The metrics that users call, and the objects that they return."""
