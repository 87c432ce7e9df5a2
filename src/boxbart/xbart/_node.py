"""A tree while a sampler works on it: an array of nodes. Siblings are adjacent, and come after their parent."""

import numpy as np

CODE_WORDS = 4  # A set of a variable's codes is 256 bits.

NODE = np.dtype(
    [
        ("value", "f8"),
        ("parent", "i8"),
        ("left", "i8"),  # 0 at a leaf.
        ("depth", "i8"),
        ("label", "i8"),  # Leaves are labelled 0, 1, ... without gaps.
        # Its rule, as in `_forest.RULE`.
        ("variable", "i8"),
        ("threshold", "f8"),
        ("width", "f8"),
        ("left_codes", "u8", (CODE_WORDS,)),
        ("missing_left", "?"),
        ("split_record", "i8"),  # Its entry in the trace, or -1.
        # What a Markov chain remembers between its visits.
        ("weight", "f8"),  # Of its rows.
        ("partial_sum", "f8"),  # Of its rows' weighted residuals, this tree's own fit aside.
        ("n_rows", "i8"),
        ("cut", "i8"),  # The last code that a numeric rule sends left.
        ("splittable", "?"),  # Whether its ancestors' rules leave any rule open.
    ],
    align=True,
)
