# Values with which CI reruns each notebook: small, and different from its defaults.
# Every notebook needs an entry. The file also works as `topk build --params`.

index:
  ns: [5, 300]
  precision: 0.2
  seed: 1

problems:
  p: [0.51, 0.021]
  q: [0.49, 0.001]
  n: 5
  k: 2
  target: 0.9
  precision: 0.2

information:
  instances: 10
  max_n: 4
  delta: 0.02
  gaps: [0.3]
  target: 0.9

counting_gap:
  eps: 0.25
  ns: [4, 8, 16, 32]
  top_k_ns: [4, 8, 16]
  fit_ns: [4, 12]
  trials: 64

max_failure:
  ns: [3, 12]
  norm: 0.1
  target: 0.9

upper_bound:
  ns: [3, 12]
  norm: 0.1
  shown_n: 16
  target: 0.9

any_probabilities:
  epsilons: [0.25]
  fixed_n: 8
  ns: [40]
  suite_n: 8
  target: 0.9

domination_to_top_k:
  ns: [12]
  eps: 0.2
  timed_ns: [32]
  work_ns: [16]
  runs: 4
  target: 0.9
  precision: 0.3

lower_bound:
  ns: [4, 20]
  eps: 0.1
  shown_n: 16
  large_ns: [5000]
  top_k_ns: [6]
  precision: 0.2

no_logarithm:
  ns: [50]
  suite_n: 8
  target: 0.9

where_counting_is_right:
  items: 24
  constants: [0.5]
  everyday_ns: [8]
  ns: [12]
  eps: 0.1
  race_trials: 100
  precision: 0.3

sharp_constant:
  ns: [9]
  precision: 0.2
  seed: 1

adaptive_rule:
  n: 20
  ns: [70]
  gap_items: 12
  score_items: 6
  precision: 0.1
  seed: 1

real_votes:
  k: 3
  least_votes: 1500
  rules: [sinh, count]
  trials: 50
  seed: 1

own_rule:
  ns: [100, 50]
  item_ns: [9]
  precision: 0.3
  seed: 1
