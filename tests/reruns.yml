# Values with which CI reruns each notebook: small, and different from its defaults.
# Every notebook needs an entry. The file also works as `topk build --params`.

index: {}

problems: {}

information: {}

counting_gap: {}

max_failure: {}

upper_bound: {}

any_probabilities: {}

domination_to_top_k: {}

lower_bound: {}

where_counting_is_right: {}

sharp_constant: {}

adaptive_rule: {}

real_votes: {}

own_rule: {}
