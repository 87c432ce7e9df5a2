# The committed snapshot in reports/reference/: the paper scale, less what is cut here to fit two cores.
#   snakemake reference --cores 2 --configfile config/reference.yaml
scale: paper
batch_seconds: 60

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
    replicates: 1
    skip: [{n: [50000, 250000], method: [xgboost_tuned, lightgbm, random_forest, neural_network]}]
  xbart2019_bart: {replicates: 1}
  xbart2023_simulation:
    replicates: 3
    shared: {kappa: 1, predictors: independent, noise: gaussian}
    grids:
      - {n: 1000, p: 100, predictors: factor}
      - {n: 1000, p: 100, noise: t3}
      - {n: 300, p: 500}
  xbart2023_real: {replicates: 3}
  xbart_coverage_variants: {replicates: 3}
  xbart_cutpoints: {replicates: 3, skip: [{n: [50000, 250000]}]}
  xbart_settings: {replicates: 3}
  xbart_default_intervals: {replicates: 1, skip: [{n: 30000, kappa: 2}]}
  xbart_default_accuracy: {replicates: 3}
