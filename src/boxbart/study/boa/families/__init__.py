"""Our problem families, one to a module, which is found by its name.

`instance` is what an entry under `families` in the config calls `function`, and `check` is its `check`. The plan
imports these modules, so they load the optimizer only when an instance is made.
"""
