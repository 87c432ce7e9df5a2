# Lima, Lobo, Pelikan and Goldberg (2011). A replicate is one bisection.
# $penalties, $selections, $families, $optimizers and $problems stand for what a user adds under those keys.
designs:
  boa_penalties_k2: # Fig 10
    experiment: boa_runs
    replicates: 10
    shared: &trap5
      problem: trap
      k: 5
      length: 50
      selection: tournament
      pressure: &sizes [2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20]
      metric: k2
      penalty: standard
    grids:
      - pressure: [2, 3, 4, 5, 6, 7, 8, 10, 12]
      - penalty: [sqrt_s, s, s_log2_s, $penalties]

  boa_penalties_bic: # Fig 11
    experiment: boa_runs
    replicates: 10
    shared: {<<: *trap5, metric: bic}
    grids:
      - pressure: [2, 3, 4, 5]
      - penalty: [sqrt_s, s, s_log2_s, $penalties]

  boa_selection: # Fig 6
    experiment: boa_runs
    replicates: 10
    shared: *trap5
    grids:
      - pressure: [2, 3, 4, 5, 7, 10]
      - {metric: bic, pressure: [2, 3, 4, 5]}
      - {selection: truncation, metric: [k2, bic], pressure: &thresholds [66, 47, 36, 30, 22, 15, 8]}
      - {selection: $selections, pressure: [2, 3, 4, 5, 7, 10]}
      - {selection: $selections, metric: bic, pressure: [2, 3, 4, 5]}

  boa_lengths_k2: # Fig 12
    experiment: boa_runs
    replicates: 10
    shared: {<<: *trap5, penalty: s, length: &lengths [40, 60, 80, 100]}

  boa_lengths_truncation: # Fig 13
    experiment: boa_runs
    replicates: 10
    shared: {<<: *trap5, selection: truncation, pressure: *thresholds, length: *lengths}

  boa_lengths_bic: # Fig 14
    experiment: boa_runs
    replicates: 10
    shared: {<<: *trap5, metric: bic, penalty: s, length: *lengths}

  boa_gains: # Fig 3
    experiment: boa_steps
    replicates: 10
    shared: {<<: *trap5, pressure: 2, metric: [k2, bic]}

  boa_stages: # Figs 2, 4 and 5
    experiment: boa_steps
    replicates: 10
    shared: {<<: *trap5, pressure: 2}
    grids:
      - {k: 5, length: 100}
      - {k: 4, length: 40}

  boa_onemax: # Fig 16. The standard penalty goes past the figure's s = 4, for claim 10.
    experiment: boa_generations
    replicates: 10
    shared: {problem: onemax, length: 50, selection: tournament, metric: k2}
    grids:
      - {penalty: standard, pressure: [2, 3, 4]}
      - {penalty: standard, pressure: [5, 6], max_population: 131072}
      - {penalty: s, pressure: *sizes}

  boa_hierarchy: # Fig 17, and truncation at the same intensities for claim 11
    experiment: boa_edges
    replicates: 10
    shared: {problem: hierarchical_trap, length: 27, metric: k2, replacement: rtr}
    grids:
      - {selection: tournament, pressure: [2, 5], penalty: [standard, s]}
      - {selection: truncation, pressure: [66, 30], penalty: standard}

  # The cells whose ten bisections differ from the paper, with more of them for the diagnosis.

  boa_recheck_traps:
    experiment: boa_runs
    replicates: 100
    shared: {<<: *trap5, metric: bic, pressure: 5}

  boa_recheck_onemax:
    experiment: boa_generations
    replicates: 100
    shared: {problem: onemax, length: 50, selection: tournament, metric: k2, penalty: s, pressure: 3}

  # Ours, past the paper.

  boa_noise:
    experiment: boa_noise
    replicates: 10
    shared: {length: 50, population: 10000}
    grids:
      - {selection: [tournament, tournament_with_replacement], pressure: *sizes}
      - {selection: truncation, pressure: *thresholds}
      - {selection: $selections, pressure: [2, 3, 4, 5, 7, 10]}

  boa_design_effect:
    experiment: boa_runs
    replicates: 10
    shared: {<<: *trap5, penalty: design_effect}
    grids:
      - {}
      - {selection: tournament_with_replacement, penalty: [s, design_effect], pressure: [2, 4, 10, 20]}

  boa_overlapping:
    experiment: boa_runs
    replicates: 10
    shared:
      selection: tournament
      pressure: [2, 4, 8]
      metric: k2
      penalty: [standard, sqrt_s, s, s_log2_s, design_effect, $penalties]
    grids:
      - {problem: nk, k: 4, length: 40}
      - {problem: spin_glass, length: 49}
      - {problem: $families}

  boa_linkage:
    experiment: boa_runs
    replicates: 10
    shared: {selection: tournament, pressure: 10, metric: k2, penalty: [4, design_effect, s, $penalties]}
    grids:
      - {problem: trap, k: 5, length: [50, 100]}
      - {problem: trap, k: 4, length: 40}
      - {problem: trap, k: 6, length: 36}
      - {problem: nk, k: 4, length: 40}
      - {problem: spin_glass, length: 49}
      - {problem: $families}

  boa_scaling:
    experiment: boa_runs
    replicates: 3
    shared: {<<: *trap5, pressure: 10, penalty: [s, design_effect], length: [25, 50, 100, 200, 400]}

  boa_aided: # Does model accuracy pay?
    experiment: boa_aided
    replicates: 5
    shared:
      <<: *trap5
      pressure: [2, 4, 6]
      penalty: [standard, sqrt_s, s, s_log2_s, design_effect]
      aid: [none, local_search, surrogate]

  # boa.optimize beside its peers. A replicate is one instance and seed. The defaults were chosen on the first half.

  boa_comparison_tuning:
    experiment: boa_comparison
    replicates: 10
    shared: &comparison {optimizer: [boa, gomea, p3, hill_climber, annealer], max_evaluations: 100000}
    grids:
      - {family: [trap, nk], length: [50, 200, 400]}
      - {family: hiff, length: [64, 256]}
      - {family: max_sat, length: [50, 100, 200]}
      - {family: knapsack, length: [50, 200]}
      - {family: pbo, length: 100, number: [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25]}
    skip: &not_in_p3 [{optimizer: p3, family: [hierarchical_trap, max_cut, knapsack, pbo]}]

  boa_comparison_unseen:
    experiment: boa_comparison
    replicates: 10
    shared: *comparison
    grids:
      - {family: step_trap, length: [56, 105]}
      - {family: hierarchical_trap, length: [81, 243]}
      - {family: spin_glass, length: [64, 196, 400]}
      - {family: max_cut, length: [50, 200, 400]}
      - {family: pbo, length: 100, number: [2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24]}
    skip: *not_in_p3

  user_problems:
    experiment: boa_progress
    replicates: 20
    shared:
      optimizer: [boa, hill_climber, annealer, gomea, $optimizers]
      penalty: [default, standard, sqrt_s, s, s_log2_s, design_effect, no_model, $penalties] # BOA's
    grids:
      - problem: [$problems, $families]
      # Trap-5, as a yardstick, once there is something to hold against it.
      - when: problems
      - when: families
      - when: optimizers
