designs:
  boa_penalties_k2: {replicates: 5, skip: [{penalty: standard, pressure: 12}]}
  boa_penalties_bic: {replicates: 5}
  boa_selection: {replicates: 5}
  boa_lengths_k2: &short {replicates: 3, skip: [{length: 100}]}
  boa_lengths_truncation: *short
  boa_lengths_bic: *short
  boa_gains: {replicates: 2}
  boa_stages: {replicates: 1}
  boa_onemax: {replicates: 3, skip: [{penalty: standard, pressure: 6}]}
  boa_hierarchy: {replicates: 3}
  boa_recheck_traps: {replicates: 20}
  boa_design_effect: {replicates: 5}
  boa_overlapping: {replicates: 3}
  boa_linkage: {replicates: 2}
  boa_scaling: {replicates: 3, skip: [{length: [200, 400]}]}
  boa_aided: {replicates: 3, override: {length: 30, pressure: 4}}
  boa_comparison_tuning:
    replicates: 3
    override: {max_evaluations: 20000}
    grids: [{family: [trap, nk, max_sat, knapsack], length: 50}, {family: hiff, length: 64}]
  boa_comparison_unseen: {replicates: 0}
  user_problems: {replicates: 5}
