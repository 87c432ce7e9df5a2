methods:
  bart_gaussian: {parameters: {n_chains: 3, n_draws: 20}}
  bart_classifier: {parameters: {n_chains: 3, n_draws: 20, burn_in: 20}}
  catboost: &few_rounds {parameters: {iterations: 10}}
  catboost_classifier: *few_rounds

designs:
  defaults_regression_unseen: {replicates: 0}
  defaults_regression_tuning:
    replicates: 2
    shared: {data: diabetes}
    skip: [{method: [catboost_uncertainty, stochtree_variance]}]
  defaults_classification_unseen: {replicates: 0}
  defaults_classification_tuning: {replicates: 2, shared: {data: wine}}
  defaults_mixing: {replicates: 0}
