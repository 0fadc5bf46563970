# Every parameter of version 0.1, at its default then. A file like this must always open.
index:
  ns: [16, 64, 256, 1024, 4096]
  precision: 0.1
  seed: 0
problems:
  p: [0.55, 0.4, 0.65, 0.97]
  q: [0.5, 0.4, 0.65, 0.9]
  n: 12
  k: 3
  precision: 0.05
  seed: 0
information:
  instances: 100
  max_n: 32
  delta: 0.2
  gaps: [0.0001, 0.001, 0.01, 0.1]
  precision: 0.05
  seed: 0
counting_gap:
  ns: [16, 64, 256, 1024, 10000, 100000, 1000000]
  top_k_ns: [16, 32, 64, 128, 256]
  eps: 0.1
  precision: 0.15
  seed: 0
max_failure:
  ns: [16, 64, 256, 1024, 10000, 100000, 1000000]
  norm: 0.02
  precision: 0.1
  seed: 0
upper_bound:
  ns: [64, 256, 1024, 4096]
  norm: 0.02
  shown_n: 1024
  precision: 0.06
  seed: 0
any_probabilities:
  epsilons: [0.01, 0.001, 0.0001, 1.0e-05]
  fixed_n: 16
  ns: [64, 256, 1024, 4096]
  suite_n: 128
  precision: 0.06
  seed: 0
domination_to_top_k:
  ns: [16, 32, 64, 128, 256, 512, 1024, 2048]
  eps: 0.05
  simulate_up_to: 128
  timed_ns: [250, 500, 1000, 2000, 4000]
  timed_rule: combined
  runs: 12
  precision: 0.2
  seed: 0
lower_bound:
  ns: [16, 64, 256, 1024, 4096]
  eps: 0.002
  shown_n: 256
  top_k_ns: [8, 16, 32, 64]
  precision: 0.08
  seed: 0
where_counting_is_right:
  items: 500
  trials: 50
  constants: [0.14, 0.25, 0.5, 1.0, 2.0, 4.0]
  everyday_ns: [16, 28, 48]
  ns: [8, 12, 16, 24, 32, 48, 64, 96, 128, 160, 192, 256, 384]
  eps: 0.05
  simulate_up_to: 128
  race_trials: 500
  precision: 0.15
  seed: 0
sharp_constant:
  ns: [16, 64, 256, 1024, 4096]
  precision: 0.05
  seed: 0
adaptive_rule:
  n: 128
  ns: [64, 256]
  gap_items: 128
  score_items: 32
  precision: 0.02
  seed: 0
real_votes:
  data: ''
  columns: ''
  k: 5
  least_votes: 200
  rules: [count, adaptive, sinh, combined, cubes, max, majority]
  trials: 600
  seed: 0
own_rule:
  ns: [16, 64, 256]
  item_ns: [8, 16, 32]
  precision: 0.12
  seed: 0
