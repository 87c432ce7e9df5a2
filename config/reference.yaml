# The committed snapshot in reports/reference/: the paper scale, less what is cut here to fit two cores.
# Every method keeps its full settings; only replicates and cells are cut.
#   snakemake reference --cores 2 --configfile config/reference.yaml
scale: paper
batch_seconds: 60

designs:
  xbart2019_accuracy:
    skip:
      - {n: [50000, 250000], method: [xgboost_tuned, random_forest]}
      - {n: 250000, method: neural_network}
    fewer: [{replicates: 1, where: {n: 250000}}]
  xbart2023_simulation:
    replicates: 1
    skip:
      - {n: [50000, 250000]}
      - {p: 1000, method: [xgboost_tuned, random_forest]}
      - {n: [300, 10000], kappa: 10, method: [xgboost_tuned, random_forest]}
  xbart2023_real: {replicates: 5, fewer: [{replicates: 3, where: {source: uci}}]}
  xbart_cutpoints: {skip: [{n: 250000}]}
  xbart_default_intervals: {replicates: 3}
