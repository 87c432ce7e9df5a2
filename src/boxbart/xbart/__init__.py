"""Sums of trees for regression and classification: XBART and BART."""

from boxbart.xbart._bart import BARTRegressor
from boxbart.xbart._bart_classifier import BARTClassifier
from boxbart.xbart._parameters import default_n_trees
from boxbart.xbart._xbart import XBARTRegressor
from boxbart.xbart._xbart_classifier import XBARTClassifier

__all__ = ["BARTClassifier", "BARTRegressor", "XBARTClassifier", "XBARTRegressor", "default_n_trees"]
