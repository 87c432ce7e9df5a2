designs:
  boa_penalties_k2: &tiny {replicates: 2, override: {length: 15, runs: 2}, skip: [{pressure: [6, 7, 8, 10, 12, 16]}]}
  boa_penalties_bic: *tiny
  boa_selection: *tiny
  boa_lengths_k2: &lengths {replicates: 2, override: {length: [10, 20], runs: 2}, skip: [{pressure: [6, 7, 8, 10, 12, 16]}]}
  boa_lengths_truncation: *lengths
  boa_lengths_bic: *lengths
  boa_gains: {replicates: 1, override: {length: 20, runs: 2}}
  boa_stages: {replicates: 1, override: {length: 20, runs: 2}}
  boa_onemax: *tiny
  boa_hierarchy: {replicates: 1, override: {runs: 2}}
  boa_recheck_traps: {replicates: 0}
  boa_recheck_onemax: {replicates: 0}
  boa_noise: {replicates: 2, override: {population: 1000}}
  boa_design_effect: *tiny
  boa_overlapping:
    replicates: 2
    override: {runs: 2}
    grids: [{problem: nk, k: 4, length: 16}, {problem: spin_glass, length: 16}, {problem: $families}]
  boa_linkage:
    replicates: 2
    override: {runs: 2}
    grids: [{problem: trap, k: 5, length: 15}, {problem: nk, k: 4, length: 16}, {problem: $families}]
  boa_scaling: {replicates: 2, override: {length: [10, 15, 20], runs: 2}}
  boa_aided: {replicates: 2, override: {length: 10, runs: 2, pressure: 4, penalty: [standard, s]}}
  boa_comparison_tuning: {replicates: 2, override: {max_evaluations: 500}, grids: [{family: [trap, nk], length: 15}]}
  boa_comparison_unseen: {replicates: 0}
  user_problems: {replicates: 2}
