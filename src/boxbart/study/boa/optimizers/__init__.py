"""Our optimizers and their peers, one to a module, which is found by its name.

`search` is what an entry under `optimizers` in the config calls `function`: it maximises `fitness`, which ends the
run. A module that sets `LIBRARY` is left out of the plan where that is not installed. The plan imports these
modules, so they load what is slow or optional only in `search`.
"""
