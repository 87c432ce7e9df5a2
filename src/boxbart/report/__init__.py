"""Figures, tables and the page. This package reads results and never runs an algorithm."""
