"""The Bayesian optimization algorithm (`boxbart.boa`), XBART (`boxbart.xbart`) and their replication."""
