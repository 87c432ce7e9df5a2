"""The names of BOA's penalties. They stand apart so that the study can check a config without loading numba."""

TOURNAMENT_PENALTIES = ("sqrt_s", "s", "s_log2_s")
PENALTIES = ("standard", *TOURNAMENT_PENALTIES, "design_effect", "log_length")
