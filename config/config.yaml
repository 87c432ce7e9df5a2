# Your changes to the study. They are laid over the papers' protocols in the folders beside this file.
# README.md here has every key, and docs/tutorial-study.md builds a follow-up study step by step.

scale: laptop # Or smoke, or paper.

# seed: 1
# uci: true                 # Add the UCI data sets, which are downloaded.
# style: journal.mplstyle   # A matplotlib style file for the figures.

# Change, leave out or add experiments:
# designs:
#   boa_penalties_k2: {replicates: 10, override: {k: [5, 10]}}
#   boa_scaling: {replicates: 0}

# Compare the methods on your own table, or on your own fitness function:
# tables:
#   houses: {path: houses.csv, target: price}
# problems:
#   knapsack: {function: "my_study:knapsack", length: 60, inputs: [weights.txt]}

# Put your own method beside the papers':
# penalties:
#   half: {function: "my_study:half_penalty"}
# regressors:
#   ridge: {estimator: "sklearn.linear_model:Ridge", grid: {alpha: [0.1, 1, 10]}}
