"""The timings beside the peers."""
