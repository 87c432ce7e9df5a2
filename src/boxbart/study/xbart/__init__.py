"""The XBART papers' experiments."""
