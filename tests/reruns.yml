# Values with which CI reruns each notebook: small, and different from its defaults.
# Every notebook needs an entry. The file also works as `topk build --params`.

index: {}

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

counting_gap: {}

max_failure:
  ns: [3, 12]
  norm: 0.1
  target: 0.9

upper_bound: {}

any_probabilities: {}

domination_to_top_k: {}

lower_bound: {}

where_counting_is_right: {}

sharp_constant: {}

adaptive_rule: {}

real_votes: {}

own_rule: {}
