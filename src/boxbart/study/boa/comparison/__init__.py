"""`boa.optimize` beside other black-box optimizers, in evaluations.

Only `ours` imports the optimizer, so that a change to it repeats none of the peers' runs.
"""
