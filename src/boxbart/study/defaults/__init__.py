"""The real tables on which the estimators' defaults are chosen and reported."""
