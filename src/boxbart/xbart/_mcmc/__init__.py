"""BART's Markov chain (Chipman, George and McCulloch 2010) on binned predictors."""
