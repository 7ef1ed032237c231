"""The rules of a small tea shop. Nothing here knows about FitNesse."""
