methods:
  xgboost_tuned:
    parameters: {folds: 3}
    grid: {learning_rate: [0.1], max_depth: [4, 8], colsample_bytree: [1], min_child_weight: [15]}
  random_forest:
    parameters: {n_estimators: 50}
  neural_network:
    parameters: {n_iter_no_change: 4}

designs:
  xbart2019_accuracy:
    replicates: 2
    skip:
      - {n: [50000, 250000]}
      - {method: &slow [authors_2019, stochtree_2019, authors_2023, stochtree_2023, bart_default], kappa: 10}
    fewer: &slow_once [{replicates: 1, where: {method: *slow}}]
  xbart2019_bart: {replicates: 1}
  xbart2023_simulation:
    replicates: 3
    shared: {kappa: 1, predictors: independent, noise: gaussian}
    grids:
      - {n: 1000, p: 100, predictors: factor}
      - {n: 1000, p: 100, noise: t3}
      - {n: 300, p: 500}
    skip: [{method: *slow, p: 500}]
    fewer: *slow_once
  xbart2023_real:
    replicates: 3
    skip: &longest_fit [{method: bart_default, data: randhie}]
    fewer: [{replicates: 1, where: {method: [authors_2023, stochtree_2023]}}]
  xbart2023_coverage: {replicates: 3}
  xbart_coverage_script: {replicates: 1}
  xbart_coverage_assumed: {replicates: 1}
  xbart_coverage_changes: {replicates: 1, skip: [{kappa: 2}, {function: [linear, trig_poly]}]}
  xbart_coverage_variants: {replicates: 1, skip: [{kappa: 2}]}
  xbart_outside: {replicates: 1}
  xbart_outside_causes: {replicates: 1}
  xbart_cutpoints: {replicates: 3, skip: [{n: [50000, 250000]}]}
  xbart_settings: {replicates: 3}
  xbart_default_intervals:
    replicates: 1
    grids: [{n: [1000, 10000], kappa: 1}]
    skip: [{function: tanh_sum, n: 10000}]
  xbart_default_accuracy: {replicates: 3, skip: *longest_fit}
  xbart_user_tables: {replicates: 5}
  xbart_user_classes: {replicates: 5}
