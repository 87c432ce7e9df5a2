"""Sums of trees for regression: XBART and BART."""
