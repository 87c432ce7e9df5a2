# The peers take nearly all the time, so the large sizes keep one seed and the peer that is faster there.
designs:
  bench_hboa: {replicates: 1, override: {generations: 5}, skip: [{population: 8000}]}
  bench_boa: {replicates: 1, override: {generations: 5}}
  bench_overfitted: {replicates: 3}
  bench_fit_10k: &once {replicates: 1}
  bench_fit_50k: &large {replicates: 1, skip: [{entrant: stochtree}]}
  bench_fit_250k: *large
  bench_fit_real: *once
  bench_fit_wide:
    replicates: 1
    skip: [{p: 1000, data: [linear, single_index, max]}, {p: 1000, entrant: stochtree}]
  bench_adaptive: *once
  bench_soft_iteration: *once
  bench_warm_start: *once

  bench_accuracy: {replicates: 0}
  bench_lightgbm: {replicates: 1, skip: [{n: 50000}]}
  bench_optimizers: {replicates: 1, override: {generations: 1}}
  bench_scale_trees: {grids: [{n: [10000, 100000, 1000000]}]}
  bench_scale_soft: {shared: {n: [10000, 100000, 1000000]}}
  bench_scale_search: {skip: [{length: 1000}]}
  bench_small_end: *once
  bench_processors_trees: {grids: [{}]}
  bench_processors_search: {override: {generations: 5}}
  bench_inputs_trees: *once
  bench_inputs_search: *once
