# The estimators' defaults against their peers, on real tables. A replicate is one split. See docs/defaults.md.
methods:
  bart_gaussian:
    label: Gaussian BART
    estimator: bart
    pinned: {splits: hard, noise: gaussian, n_chains: 25, n_draws: 100}
  xbart_classifier:
    label: XBARTClassifier()
    estimator: xbart_classifier
  bart_classifier:
    label: BARTClassifier()
    estimator: bart_classifier

  catboost:
    label: CatBoost
    estimator: catboost
  catboost_classifier:
    label: CatBoost classifier
    estimator: catboost_classifier
  catboost_uncertainty:
    label: CatBoost, uncertainty loss
    estimator: catboost_uncertainty
  lightgbm_conformal:
    label: LightGBM, conformalised
    estimator: lightgbm_conformal
    parameters: {num_leaves: 8, num_iterations: 2000, min_data_in_leaf: 10}
  stochtree_variance:
    label: stochtree, variance forest
    estimator: stochtree_variance
    parameters: {variance_trees: 50, num_gfr: 10, num_mcmc: 200}

designs:
  defaults_regression_unseen:
    experiment: defaults_regression
    replicates: 8
    fewer: [{replicates: 3, where: {data: [Workinghours, Computers, deliveries]}}]
    shared:
      method: &regressors
        [xbart_default, bart_default, bart_gaussian, catboost, catboost_uncertainty, lightgbm_conformal,
         stochtree_variance]
      data:
        [chem_proc_yield, Hitters, Auto, CASchools, College, solder, quakes, BudgetUK, Workinghours,
         Computers, deliveries]

  defaults_regression_tuning:
    experiment: defaults_regression
    replicates: 3
    fewer: [{replicates: 1, where: {data: [Exam, NMES1988, fair, Births, gapminder, randhie]}}]
    shared:
      method: *regressors
      data:
        [airquality, mcycle, cpus, meats, penguins, grouseticks, diabetes, Boston, bdims, CPS1985, biomass,
         car_prices, Sacramento, concrete, babies, SaratogaHouses, Exam, NMES1988, fair, Births, gapminder,
         randhie]

  defaults_classification_unseen:
    experiment: defaults_classification
    replicates: 5
    shared:
      method: &classifiers [xbart_classifier, bart_classifier, catboost_classifier]
      data: [frogs, olive, OJ, BEPS, HMDA, hpc_data]

  defaults_classification_tuning:
    experiment: defaults_classification
    replicates: 2
    shared:
      method: *classifiers
      data:
        [wine, hsb2, fgl, Pima.te, biopsy, SwissLabor, TitanicSurvival, Contraception, cells, Chile, email,
         credit_data]

  defaults_mixing:
    experiment: defaults_mixing
    replicates: 3
    shared:
      method: bart_default
      changes: [{}, {splits: hard}]
      data: [diabetes, Boston, concrete, ames, fair, diamonds]
