"""XBART's grow-from-root sampler. Start reading at `sampler`, then `sweep` and `draw`."""
