"""Downloads and the reading of tables."""
