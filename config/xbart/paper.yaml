# He, Yalov and Hahn (2019), and He and Hahn (2023). A replicate is one data set, or one split of a real one.
methods:
  xbart_2019:
    label: XBART 2019
    estimator: xbart
    pinned: &papers_xbart {robust: false}
    parameters:
      <<: &grow_from_root {cutpoints: adaptive, n_trees: rule, n_sweeps: 40, burn_in: 15, alpha: 0.95, beta: 1.25}
      tau: 0.3
      mtry: sqrt
      n_cutpoints: sqrt
  xbart_2023:
    label: XBART 2023
    estimator: xbart
    pinned: *papers_xbart
    parameters: &settings_2023 {<<: *grow_from_root, tau: null, mtry: null, n_cutpoints: 100}
  xbart_binned:
    label: XBART 2023, binned
    estimator: xbart
    pinned: *papers_xbart
    parameters: {<<: *settings_2023, cutpoints: binned}
  xbart_default:
    label: XBARTRegressor()
    estimator: xbart

  bart_2019:
    label: BART MCMC
    estimator: bart
    pinned: &papers_bart {splits: hard, noise: gaussian}
    parameters:
      <<: &cold {init: cold, n_trees: 200, n_chains: 1, alpha: 0.95, beta: 2, k: 2, nu: 3, q: 0.9}
      burn_in: 5000
      n_draws: 2000
  bart_cold:
    label: One cold chain
    estimator: bart
    pinned: *papers_bart
    parameters: {<<: *cold, burn_in: 1000, n_draws: 2500}
  bart_warm:
    label: Warm start
    estimator: bart
    pinned: *papers_bart
    parameters: {<<: *cold, init: xbart, n_xbart_runs: 1, n_trees: rule, n_chains: 25, burn_in: 0, n_draws: 100}
  bart_cold_chains: # As many iterations as the one cold chain.
    label: 25 cold chains
    estimator: bart
    pinned: *papers_bart
    parameters: {<<: *cold, n_trees: rule, n_chains: 25, burn_in: 40, n_draws: 100}
  bart_default:
    label: BARTRegressor()
    estimator: bart

  # Table 4, as the authors' script runs it. It keeps sweeps 15 to 40, and starts a chain from each.
  table4_xbart: # The package's defaults of April 2021. The weight is ln 100.
    label: XBART, 2021 defaults
    estimator: xbart
    pinned: *papers_xbart
    parameters:
      <<: &defaults_2021 {cutpoints: adaptive, n_cutpoints: 100, n_sweeps: 40, burn_in: 14, alpha: 0.95, beta: 1.25,
                          tau: null, mtry: null, no_split_weight: 4.605}
      n_trees: 30
  table4_cold:
    label: One cold chain, 30 trees
    estimator: bart
    pinned: *papers_bart
    parameters: {<<: *cold, n_trees: 30, n_cutpoints: 100, burn_in: 1000, n_draws: 2500}
  table4_warm:
    label: Warm start, 2021 defaults
    estimator: bart
    pinned: *papers_bart
    parameters: &table4_warm
      <<: *cold
      init: xbart
      n_trees: 30
      n_cutpoints: 100
      n_chains: 26
      burn_in: 0
      n_draws: 100
      n_xbart_runs: 1
      xbart_parameters: *defaults_2021
  script_xbart: # The script's own settings, of January 2020. The weight is ln 100 × p / mtry.
    label: XBART, script's settings
    estimator: xbart
    pinned: *papers_xbart
    parameters:
      <<: &script_2020 {<<: *defaults_2021, tau: 1, mtry: 10, mtry_after: 1, no_split_weight: 13.816}
      n_trees: 30
  script_warm:
    label: Warm start, script's settings
    estimator: bart
    pinned: *papers_bart
    parameters: {<<: *table4_warm, xbart_parameters: *script_2020}

  # Other implementations, wherever they are installed, as near to xbart_2019 and xbart_2023 as they can be set.
  authors_2019:
    label: Authors' xbart 2019
    estimator: authors_xbart
    parameters:
      <<: &sweeps {n_trees: rule, n_sweeps: 40, burn_in: 15, alpha: 0.95, beta: 1.25}
      tau: 0.3
      mtry: sqrt
      n_cutpoints: sqrt
  authors_2023:
    label: Authors' xbart 2023
    estimator: authors_xbart
    parameters: {<<: *sweeps, tau: 1, mtry: null, n_cutpoints: 100}
  stochtree_2019:
    label: stochtree 2019
    estimator: stochtree
    parameters: {<<: *sweeps, tau: 0.3, n_cutpoints: sqrt}
  stochtree_2023:
    label: stochtree 2023
    estimator: stochtree
    parameters: {<<: *sweeps, tau: null, n_cutpoints: 100}

  # The settings of the outside benchmark in data/published/outside_real_data.csv.
  outside_xbart:
    label: XBART, 100 trees
    estimator: xbart
    pinned: *papers_xbart
    parameters: &outside_xbart {<<: *settings_2023, n_trees: 100, mtry: sqrt}
  outside_bart:
    label: BART, 100 trees
    estimator: bart
    pinned: *papers_bart
    parameters: {<<: *cold, n_trees: 100, n_cutpoints: 100, burn_in: 100, n_draws: 1000}
  outside_all_sweeps:
    label: XBART, burn-in averaged
    estimator: xbart
    pinned: *papers_xbart
    parameters: {<<: *outside_xbart, burn_in: 0, mtry_after: 15}
  outside_authors:
    label: Authors' xbart, as in the benchmark
    estimator: authors_xbart
    parameters: &outside_authors {<<: *sweeps, n_trees: 100, mtry: sqrt, standardise: false, average_burn_in: true}
  outside_standardised:
    label: Authors' xbart, y standardised
    estimator: authors_xbart
    parameters: {<<: *outside_authors, standardise: true}
  outside_untied:
    label: Authors' xbart, ties broken
    estimator: authors_xbart
    parameters: {<<: *outside_authors, break_ties: true}
  outside_more_cutpoints: # Its cutpoints' stride is rounded down, which leaves a node's highest values without any.
    label: Authors' xbart, 300 cutpoints
    estimator: authors_xbart
    parameters: {<<: *outside_authors, n_cutpoints: 300}
  outside_kept_sweeps:
    label: Authors' xbart, burn-in left out
    estimator: authors_xbart
    parameters: {<<: *outside_authors, average_burn_in: false}

  xgboost_tuned:
    label: XGBoost tuned
    estimator: xgboost
    parameters: {n_estimators: 1000, subsample: 0.8, gamma: 0.1, folds: 5, patience: 20}
    grid:
      learning_rate: [0.1, 0.3]
      max_depth: [4, 8, 12]
      colsample_bytree: [0.7, 1]
      min_child_weight: [1, 10, 15]
  xgboost:
    label: XGBoost default
    estimator: xgboost
  lightgbm:
    label: LightGBM
    estimator: lightgbm
    parameters: {num_leaves: 8, n_estimators: 5000, folds: 1, patience: 50}
  random_forest:
    label: Random forest
    estimator: random_forest
    parameters: {n_estimators: 500, max_features: 0.334, min_samples_leaf: 5}
  neural_network:
    label: Neural network
    estimator: neural_network
    parameters: {hidden_layer_sizes: [256, 256], early_stopping: true}
  histogram_boosting:
    label: Histogram boosting
    estimator: histogram_boosting

  # For a user's table of classes. Ours and CatBoost's are in config/defaults.
  xgboost_classifier:
    label: XGBoost classifier
    estimator: xgboost_classifier
  lightgbm_classifier:
    label: LightGBM classifier
    estimator: lightgbm_classifier
    parameters: {num_leaves: 8, n_estimators: 5000, folds: 1, patience: 50}
  random_forest_classifier:
    label: Random forest classifier
    estimator: random_forest_classifier
    parameters: {n_estimators: 500}
  neural_network_classifier:
    label: Neural network classifier
    estimator: neural_network_classifier
    parameters: {hidden_layer_sizes: [256, 256], early_stopping: true}
  histogram_boosting_classifier:
    label: Histogram boosting classifier
    estimator: histogram_boosting_classifier

designs:
  xbart2019_accuracy: # Table 3
    experiment: xbart_simulated
    replicates: 5
    shared:
      function: &functions [linear, single_index, trig_poly, max]
      n: [10000, 50000, 250000]
      p: 30
      kappa: [1, 10]
      method: [xbart_2019, xbart_default, xgboost_tuned, xgboost, lightgbm, random_forest, neural_network,
               authors_2019, stochtree_2019, bart_default, $regressors]
    skip: [{method: [authors_2019, stochtree_2019], n: 250000}]

  xbart2019_bart: # The supplement
    experiment: xbart_simulated
    replicates: 5
    shared: {function: *functions, n: 10000, p: 30, kappa: [1, 10], method: [xbart_2019, bart_2019]}

  xbart2023_simulation:
    experiment: xbart_simulated
    replicates: 5
    shared:
      function: *functions
      predictors: [independent, factor]
      noise: [gaussian, t3]
      kappa: [1, 10]
      method: &methods_2023 [xbart_2023, xbart_default, xgboost_tuned, xgboost, lightgbm, random_forest, neural_network,
                             authors_2023, stochtree_2023, bart_default, $regressors]
    skip: [{method: [authors_2023, stochtree_2023], n: [50000, 250000]}]
    grids:
      - {n: [10000, 50000, 250000], p: 30}
      - {n: 1000, p: [100, 1000]}
      - {n: 300, p: 500}
      - {n: 500, p: 1000}

  xbart2023_real: # Table 3
    experiment: xbart_real
    replicates: 20
    shared: {method: *methods_2023}
    grids: &real_data
      - source: bundled
        data: [statecrime, grunfeld, engel, star98, diabetes, anes96, fair, randhie]
      - when: uci
        source: uci
        data: [CASP, Energy, AirQuality, BiasCorrection, ElectricalStability, GasTurbine, ResidentialBuilding]

  xbart2023_coverage: # Table 4, as scored
    experiment: xbart_intervals
    replicates: 100
    shared: &table4
      function: *functions
      n: 10000
      p: 30
      kappa: [1, 2]
      predictors: uniform
      test_rows: 5000
      method: [table4_xbart, table4_cold, table4_warm]

  # Ours, past the papers.

  xbart_coverage_script: # Table 4 with the script's own settings of XBART
    experiment: xbart_intervals
    replicates: 20
    shared: {<<: *table4, method: [script_xbart, script_warm]}

  xbart_coverage_assumed: # Table 4 as we assumed it before the script was found
    experiment: xbart_intervals
    replicates: 100
    shared: &assumed
      function: *functions
      n: 10000
      p: 30
      kappa: [1, 2]
      method: [xbart_2023, bart_cold, bart_warm]

  xbart_coverage_changes: # From the scored Table 4 towards those two, one change at a time
    experiment: xbart_intervals
    replicates: 20
    shared: *table4
    grids:
      - {predictors: independent}
      - method: table4_xbart
        changes: [{n_trees: rule}, {burn_in: 15}, {no_split_weight: 1}, {no_split_weight: 13.816}, {tau: 1},
                  {mtry: 10, mtry_after: 1}]
      - method: table4_cold
        changes: [{n_trees: 200}, {n_cutpoints: null}]
      - method: table4_warm
        changes:
          - {n_trees: rule}
          - {n_chains: 25}
          - {n_cutpoints: null}
          - xbart_parameters: {<<: *defaults_2021, cutpoints: binned}
          - xbart_parameters: {<<: *defaults_2021, no_split_weight: 1}
          - xbart_parameters: {<<: *defaults_2021, no_split_weight: 13.816}
          - xbart_parameters: {<<: *defaults_2021, tau: 1}
          - xbart_parameters: {<<: *defaults_2021, mtry: 10, mtry_after: 1}

  xbart_coverage_variants: # One change at a time from the assumed protocol, and 25 cold chains
    experiment: xbart_intervals
    replicates: 20
    shared: *assumed
    grids:
      - {method: xbart_binned, changes: [{}, {alpha: 0.5}, {alpha: 0.1}, {tau: 0.3}, {mtry: sqrt}]}
      - {method: bart_warm, changes: {n_xbart_runs: 25}}
      - {method: bart_cold, changes: {n_trees: rule}}
      - {method: bart_cold_chains, changes: [{}, {burn_in: 1000}]}

  xbart_outside: # A replicate is one five-fold cross-validation.
    experiment: xbart_real
    replicates: 10
    shared: {when: uci, source: uci, folds: 5}
    grids:
      - {method: [outside_xbart, outside_bart], data: [CASP, Energy, ElectricalStability, GasTurbine, ResidentialBuilding]}
      - {method: outside_xbart, data: BiasCorrection, changes: {mtry: 4}} # The benchmark rounds √21 down.
      - {method: outside_bart, data: BiasCorrection}

  xbart_outside_causes: # Where our XBART is far more accurate than the benchmark's: why, on one of the five folds
    experiment: xbart_real
    replicates: 10
    shared:
      when: uci
      source: uci
      folds: 1
      method: [outside_xbart, outside_all_sweeps, outside_authors, outside_standardised, outside_untied,
               outside_more_cutpoints, outside_kept_sweeps]
    grids:
      - {data: [ElectricalStability, ResidentialBuilding]}
      - {data: BiasCorrection, changes: {mtry: 4}}

  xbart_traces:
    experiment: xbart_traces
    replicates: 1
    shared: {function: *functions, n: 10000, p: 30, kappa: 1}
    grids:
      - {method: bart_cold, changes: {n_trees: rule}}
      - {method: [bart_cold_chains, bart_warm]}

  xbart_cutpoints:
    experiment: xbart_simulated
    replicates: 5
    shared: {function: *functions, kappa: [1, 10], method: [xbart_2023, xbart_binned]}
    grids:
      - {n: [10000, 50000, 250000], p: 30}
      - {n: 1000, p: 100}

  xbart_settings:
    experiment: xbart_simulated
    replicates: 20
    shared: {function: *functions, n: 10000, p: 30, kappa: 1, method: xbart_binned}
    grids:
      - {}
      - changes: [{n_sweeps: 10, burn_in: 4}, {n_sweeps: 20, burn_in: 8}, {n_sweeps: 80, burn_in: 30}, {n_sweeps: 160, burn_in: 60}]
      - changes: [{burn_in: 0}, {burn_in: 2}, {burn_in: 5}, {burn_in: 30}]
      - changes: [{n_trees: 10}, {n_trees: 20}, {n_trees: 60}, {n_trees: 120}]
      - changes: [{mtry: 2}, {mtry: 5}, {mtry: 10}, {mtry: 20}]

  xbart_default_intervals: # Soft splits, beside XBART and BART with the papers' hard ones
    experiment: xbart_intervals
    replicates: 20
    shared:
      function: [linear, single_index, trig_poly, max, friedman, steps, tanh_sum]
      p: 30
      test_rows: 2000
      method: [bart_default, xbart_binned, bart_gaussian]
    grids:
      - {n: [1000, 10000, 50000], kappa: 1}
      - {n: 10000, kappa: [0.01, 0.1, 2]}

  xbart_default_accuracy:
    experiment: xbart_real
    replicates: 20
    shared: {method: [xbart_default, bart_default, histogram_boosting]}
    grids: *real_data

  xbart_user_tables:
    experiment: xbart_real
    replicates: 20
    shared:
      source: user
      data: $number_tables
      method: [xbart_default, bart_default, xgboost_tuned, xgboost, lightgbm, random_forest, neural_network, histogram_boosting, $regressors]

  xbart_user_classes:
    experiment: xbart_classes
    replicates: 20
    shared:
      source: user
      data: $class_tables
      method: [xbart_classifier, bart_classifier, catboost_classifier, xgboost_classifier, lightgbm_classifier,
               random_forest_classifier, neural_network_classifier, histogram_boosting_classifier]
