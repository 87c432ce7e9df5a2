"""The BOA paper's experiments."""
