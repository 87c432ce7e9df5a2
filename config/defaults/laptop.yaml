# The unseen tables run only at paper scale, so that everyday runs do not show them.
designs:
  defaults_regression_unseen: {replicates: 0}
  defaults_regression_tuning:
    replicates: 1
    shared: {data: [mcycle, cpus, diabetes, CPS1985, fair]}
    skip: [{data: fair, method: stochtree_variance}]
  defaults_classification_unseen: {replicates: 0}
  defaults_classification_tuning: {replicates: 1, shared: {data: [wine, Pima.te, SwissLabor]}}
  defaults_mixing: {replicates: 1, shared: {data: [diabetes, ames]}}
