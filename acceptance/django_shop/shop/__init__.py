"""A small Django app, for the fixtures to test."""
