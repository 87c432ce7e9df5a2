"""BART with soft splits (Linero and Yang 2018). See docs/bart-methods.md, and start at `update.py`."""
