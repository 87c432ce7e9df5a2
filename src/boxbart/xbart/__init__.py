"""Sums of trees for regression: XBART and BART."""

from boxbart.xbart._bart import BARTRegressor
from boxbart.xbart._parameters import default_n_trees
from boxbart.xbart._xbart import XBARTRegressor

__all__ = ["BARTRegressor", "XBARTRegressor", "default_n_trees"]
