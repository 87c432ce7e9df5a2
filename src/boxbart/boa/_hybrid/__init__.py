"""The search that `optimize` runs without a population. `loop` tells the story, and `search` drives it."""

from boxbart.boa._hybrid.search import Search

__all__ = ["Search"]
