"""How a network of decision trees is stored: all its nodes in one array of records.

Node i < length is the root of variable i's tree. A split appends its two children side by side. Here the
tree of x0 splits on x2, and its branch for x2 = 1 splits again on x1:

    node       0    1    2  |  3    4  |  5    6                x2?  (0)
    tree       0    1    2  |  0    0  |  0    0               /   \\
    variable   2    .    .  |  .    1  |  .    .             (3)   x1?  (4)
    children   3    0    0  |  0    5  |  0    0                  /   \\
    parent     .    .    .  |  0    0  |  4    4                (5)   (6)

`_bits` draws how the strings are stored.
"""

import numpy as np

# A *ranked gain* is `gain << RANK_BITS | rank`, so that one comparison orders gains and breaks their ties.
RANK_BITS = 14

NODE = np.dtype(
    [
        ("ranked_gain", "i8"),  # of the best split, net of the penalty
        ("path_minimum", "i8"),  # the lowest ranked gain among the nodes above
        ("tree", "u4"),
        ("parent", "u4"),
        ("variable", "u4"),  # of the best split
        ("children", "u4"),  # the child for a zero, with the child for a one after it; 0 in a leaf
        ("zeros", "u4"),  # how many of its individuals have a zero in the tree's own variable
        ("ones", "u4"),
        # The rest is in use only while a leaf may yet split.
        ("slot", "u4"),  # where its counts are, in `Workspace.counts`
        ("start", "u4"),  # where its individuals are, in `Workspace.listed`; `stop` is 0 if they are not
        ("stop", "u4"),
    ],
    align=True,
)
