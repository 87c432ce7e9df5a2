"""Sums of trees for regression: XBART and BART."""

from boxbart.xbart._bart import BARTRegressor
from boxbart.xbart._xbart import XBARTRegressor

__all__ = ["BARTRegressor", "XBARTRegressor"]
