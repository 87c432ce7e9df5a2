methods:
  xbart_2019: &few_sweeps {parameters: {n_sweeps: 8, burn_in: 3}}
  xbart_2023: *few_sweeps
  bart_2019: &short_chain {parameters: {burn_in: 50, n_draws: 50}}
  bart_cold: *short_chain
  bart_warm: &few_chains {parameters: {n_chains: 3, n_draws: 20}}
  table4_cold: *short_chain
  table4_warm: *few_chains
  bart_cold_chains: *few_chains
  bart_default: {parameters: {n_chains: 3, n_draws: 20, burn_in: 20}}
  xgboost_tuned:
    parameters: {n_estimators: 10, folds: 1}
    grid: {learning_rate: [0.3], max_depth: [2, 4], colsample_bytree: [1], min_child_weight: [10]}
  xgboost: &few_trees {parameters: {n_estimators: 10}}
  lightgbm: *few_trees
  random_forest: *few_trees
  xgboost_classifier: *few_trees
  lightgbm_classifier: *few_trees
  random_forest_classifier: *few_trees
  neural_network: &small_network {parameters: {hidden_layer_sizes: [16], learning_rate_init: 0.05, n_iter_no_change: 2}}
  neural_network_classifier: *small_network

designs:
  xbart2019_bart: &tiny {replicates: 2, override: {n: 200, p: 10, function: [trig_poly, max], kappa: 1}}
  xbart2019_accuracy: {<<: *tiny, skip: [&peers {method: [authors_2019, stochtree_2019, authors_2023, stochtree_2023]}]}
  xbart2023_simulation:
    replicates: 1
    skip: [*peers]
    override: {function: [trig_poly, max], kappa: 1}
    grids:
      - {n: 200, p: 10, predictors: factor, noise: t3}
      - {n: 40, p: 50, predictors: independent, noise: gaussian}
  xbart2023_real: &two_sets
    replicates: 2
    skip: [{data: [statecrime, engel, star98, anes96, fair, randhie]}, *peers]
  xbart2023_coverage: &tiny_table4
    replicates: 2
    override: {n: 200, p: 10, function: [trig_poly, max], kappa: 1, test_rows: 50}
  xbart_coverage_changes: {<<: *tiny_table4, replicates: 1}
  xbart_coverage_script: {replicates: 0}
  xbart_coverage_assumed: {replicates: 0}
  xbart_outside: {replicates: 0}
  xbart_outside_causes: {replicates: 0}
  xbart_coverage_variants: *tiny
  xbart_traces: {<<: *tiny, replicates: 1}
  xbart_cutpoints: *tiny
  xbart_settings: *tiny
  xbart_default_intervals: *tiny
  xbart_default_accuracy: *two_sets
  xbart_user_tables: {replicates: 2}
  xbart_user_classes: {replicates: 2}
