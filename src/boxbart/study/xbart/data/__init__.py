"""Real data: the sets inside our dependencies, the UCI sets and the tables of users."""
