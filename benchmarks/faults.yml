# The faults that bench_faults.py makes, by file of topk_lib.
# name: [the chapter that should notice, old text, new text]

# Rules
rules/paper.py:
  "`count`: sign flipped": [counting_gap, "differences.\"\"\"\n    return x - y", "differences.\"\"\"\n    return y - x"]
  "`max`: sign flipped": [max_failure, "value.\"\"\"\n    return x - y", "value.\"\"\"\n    return y - x"]
  "`max`: threshold out of reach": [max_failure, "alpha: 0)", "alpha: r)"]
  "`combined`: sign flipped": [upper_bound, "count.\"\"\"\n    return x - y", "count.\"\"\"\n    return y - x"]
  "`combined`: threshold without its logarithm": [upper_bound, "sqrt(r * log(2 * n / alpha))", "sqrt(r)"]
  "`cubes`: no cube": [upper_bound, "tally**3", "tally"]
  "`cubes`: no coins": [upper_bound, " + coin_tally(tied, rng)", ""]
  "`blocks`: leads in place of votes": [any_probabilities, "vote(a - b, rng)", "a - b"]
  "`blocks`: threshold without its third": [any_probabilities, "block_count(n, alpha) / 3", "block_count(n, alpha)"]
rules/standardised.py:
  "`untied`: no linear term": [no_logarithm, "z**3 + 2 * z", "z**3"]
  "`untied`: ties kept": [no_logarithm, "np.sqrt(untied_samples(x, y, r, rng))", "np.sqrt(r)"]
  "`sinh`: slope 1": [sharp_constant, "SADDLE * z_score", "z_score"]
  "`adaptive`: no rarity weight": [adaptive_rule, "weight * safe_sinh", "safe_sinh"]
  "`adaptive`: z and w added, not averaged": [adaptive_rule, "(z + w) / 2", "(z + w)"]
  "z-score: variance without the tails": [adaptive_rule, "heads * tails / (2 * r - 1)", "heads"]
rules/rule.py:
  "last step: threshold test reversed": [upper_bound, "abs(largest) >= self", "abs(largest) < self"]
  "last step: sum skips a coordinate": [counting_gap, "added = scores.sum", "added = scores[..., 1:].sum"]
  "last step: largest without absolute value": [max_failure, "size = abs(scores).max", "size = scores.max"]
rules/selection.py:
  "selection: winners and losers swapped": [domination_to_top_k, "others[won], others[~won]", "others[~won], others[won]"]
  "selection: pivot not random": [domination_to_top_k, "rng.choice(items)", "items[0]"]
rules/top_k.py:
  "`majority`: counts games, not pairs": [counting_gap, "vote(wins - wins.swapaxes(-1, -2), rng)", "wins - wins.swapaxes(-1, -2)"]
rules/pairs.py:
  "record: dropped for `max` and `combined`": [domination_to_top_k, "    return lead\n", "    return 0 * lead\n"]
  "record: not cubed for `cubes`": [where_counting_is_right, "lead**3", "lead"]
  "record: sign flipped for `blocks`": [domination_to_top_k, "_tally(rows.won - rows.lost", "_tally(rows.lost - rows.won"]
  "record: sign flipped for `untied`": [domination_to_top_k, "z**3 + 2 * z", "-(z**3 + 2 * z)"]
  "record: dropped for `sinh`": [domination_to_top_k, "return safe_sinh(SADDLE * z)", "return 0 * z"]
  "record: sign flipped for `adaptive`": [domination_to_top_k, "safe_sinh(STEEPNESS * z)", "safe_sinh(-STEEPNESS * z)"]
rules/adaptive_top_k.py:
  "Top-K `adaptive`: no cliff term": [adaptive_rule, "CLIFF_WEIGHT * record", "0"]
  "Top-K `adaptive`: no lead term": [adaptive_rule, "LEAD_WEIGHT * lead", "0"]
  "Top-K `adaptive`: no scores": [adaptive_rule, "total(scores) + ", ""]
rules/embedded.py:
  "`tailored`: no weights": [lower_bound, " @ weights", ".sum()"]
rules/kemeny.py:
  "Kemeny search: never moves": [counting_gap, "moved = True\n    while", "moved = False\n    while"]
votes/evidence.py:
  "verdicts: threshold without its price of risk": [real_votes, "(price + np.log1p(count / s))", "np.log1p(count / s)"]
  "verdicts: no allowance for seats": [real_votes, " - uneven > ", " > "]
  "verdicts: out one place early": [real_votes, "above.sum(0) >= k", "above.sum(0) >= k - 1"]

# Laws
measure/exact.py:
  "exact law of `count`: repeats ignored": [counting_gap, "q[None], r * C.repeats)", "q[None], r)"]
  "exact law of the oracle: no weights": [problems, "weight[i] * levels", "levels"]
measure/laws.py:
  "exact law of a sum: one row's noise dropped": [counting_gap, " + np.log1p(-2 * b * (1 - b) * versine)", ""]
measure/largest.py:
  "exact law of `max`: wrong sign not subtracted": [max_failure, "(levels.up - levels.down) / within", "levels.up / within"]
measure/computed.py:
  "computed law of the oracle: no weights": [problems, "weight[i] * law.values", "law.values"]
  "computed law of `combined`: sum not cut at the threshold": [upper_bound, "own, least - 1)", "own)"]
  "computed law of `blocks`: largest tally dropped": [any_probabilities, "Split(fired, quiet", "Split(0, quiet"]
measure/score_laws.py:
  "computed law of `cubes`: no cube": [upper_bound, "tally.values**3", "tally.values"]
  "computed law of `untied`: no cube": [no_logarithm, "z * (z * z + 2)", "2 * z"]
  "computed law of a vote: block twice as long": [any_probabilities, "r // votes", "2 * r // votes"]
  "computed law of two totals: half the gap": [sharp_constant, "log_binomial(y, r, q)", "log_binomial(y, r, (p + q) / 2)"]
measure/sums.py:
  "computed law of a sum: half the series": [problems, "terms = 2 / np.pi", "terms = 1 / np.pi"]
measure/pair_errors.py:
  "law of a record's vote: tie miscounted": [domination_to_top_k, "sign - games % 2 * mass", "sign - mass"]
measure/blocks_on_gap.py:
  "computed law of `blocks` in Top-K: record counted twice": [domination_to_top_k, "record_bias(0.5 + eps, size)", "record_bias(0.5 + eps, 2 * size)"]
measure/floor.py:
  "floor: tails of the worse row dropped": [lower_bound, " + (r - worse) * not_down", ""]
  "floor at one base rate: gap halved": [sharp_constant, "2 * float(hidden.shift[0])", "float(hidden.shift[0])"]
  "floor: posterior too sure": [lower_bound, "abs(log_plus - log_minus) / 2", "abs(log_plus - log_minus)"]
measure/oracles.py:
  "floor in Top-K: record counted twice": [domination_to_top_k, "r * np.append(C.repeats[used], 1)", "r * np.append(C.repeats[used], 2)"]
model/information.py:
  "information: ties not discounted": [information, "differ * nats", "nats"]

# Bounds: a ceiling is divided, and a floor multiplied, by the first power of ten beyond its slack.
model/bounds.py:
  "`bounds.fano` × 10": [information, "_over(_bits_needed(error_rate(target))", "_over(10 * _bits_needed(error_rate(target))"]
  "`bounds.oracle` ÷ 10": [information, "-math.log2(2 * error_rate(target))", "-math.log2(2 * error_rate(target)) / 10"]
  "`bounds.sandwich`: floor × 10": [information, "square / (2 * math.log(2))", "10 * square / (2 * math.log(2))"]
  "`bounds.sandwich`: ceiling ÷ 10": [information, "_over(square,", "_over(square / 10,"]
  "`bounds.well_behaved`: floor × 10": [information, "(alpha), most)", "(alpha), most / 10)"]
  "`bounds.well_behaved`: ceiling ÷ 10": [information, "alpha), least)", "alpha), 10 * least)"]
  "`bounds.count` ÷ 10": [counting_gap, "cost, instance.norm(1)", "cost / 10, instance.norm(1)"]
  "`bounds.maximum` ÷ 10": [max_failure, "4 * logarithm", "0.4 * logarithm"]
  "`bounds.maximum_l2` ÷ 1,000": [max_failure, "4 * n * math.log", "0.004 * n * math.log"]
  "`bounds.better_of_two` ÷ 100": [max_failure, "2 * math.sqrt(n * math.log(1 /", "0.02 * math.sqrt(n * math.log(1 /"]
  "`bounds.count_on_two` × 10": [counting_gap, "math.pi *", "10 * math.pi *"]
  "`bounds.max_on_flat` × 10": [max_failure, "8 * eps**2", "0.8 * eps**2"]
  "`bounds.count_on_gap` × 10": [counting_gap, "(1 - 4 * eps**2)", "10 * (1 - 4 * eps**2)"]
  "`bounds.majority_on_gap` ÷ 10": [counting_gap, "math.log(n**2 /", "0.1 * math.log(n**2 /"]
  "`bounds.best_on_gap` ÷ 10": [counting_gap, "math.log(12 +", "0.1 * math.log(12 +"]
  "`bounds.counting_threshold` ÷ 10": [where_counting_is_right, "(n * lead**2)", "(10 * n * lead**2)"]
  "`bounds.counting_error` ÷ 10": [where_counting_is_right, "constant**2) / 4", "constant**2) / 40"]
  "`bounds.combined` ÷ 100": [upper_bound, "2 * math.sqrt(n * math.log(2 *", "0.02 * math.sqrt(n * math.log(2 *"]
  "`bounds.cubes` ÷ 10": [upper_bound, "3 + _enough(cost", "3 + _enough(cost / 10"]
  "`bounds.cube_moments`: mean × 10": [upper_bound, "unit * (3 * m", "10 * unit * (3 * m"]
  "`bounds.cube_moments`: variance ÷ 10": [upper_bound, "unit**2 *", "unit**2 / 10 *"]
  "`bounds.oracle_on_rare` ÷ 10": [any_probabilities, "(target)), eps)", "(target)), 10 * eps)"]
  "`bounds.unscaled_on_rare` × 1,000": [any_probabilities, "32 * eps**2", "0.032 * eps**2"]
  "`bounds.vote_bias`: exponent × 10": [any_probabilities, "-m * information", "-10 * m * information"]
  "`bounds.blocks` ÷ 100": [any_probabilities, "return block_count(n, error_rate(target)) *", "return block_count(n, error_rate(target)) / 100 *"]
  "`bounds.blocks_ratio` ÷ 100": [any_probabilities, "block_count(n, alpha) *", "block_count(n, alpha) / 100 *"]
  "`bounds.block_count` ÷ 10": [any_probabilities, "18 * math.log", "1.8 * math.log"]
  "`bounds.quiet_and_loud` ÷ 10": [no_logarithm, "_enough(cost, information", "_enough(cost / 10, information"]
  "`bounds.untied` ÷ 10": [no_logarithm, "quiet_and_loud(instance, QUIET[\"untied\"]", "0.1 * quiet_and_loud(instance, QUIET[\"untied\"]"]
  "`bounds.untied_ratio` ÷ 10": [no_logarithm, "1 + cost /", "0.1 + 0.1 * cost /"]
  "`bounds.adaptive` ÷ 100": [no_logarithm, "quiet_and_loud(instance, QUIET[\"adaptive\"]", "0.01 * quiet_and_loud(instance, QUIET[\"adaptive\"]"]
  "`bounds.selection` ÷ 10": [domination_to_top_k, "return 4 * n", "return 0.4 * n"]
  "`bounds.top_k_block_count` ÷ 10": [domination_to_top_k, "error_rate(target) / n**2)", "error_rate(target) / n**2) // 10"]
  "`bounds.top_k` ÷ 10": [domination_to_top_k, "target) * size", "target) * size // 10"]
  "`bounds.top_k_ratio` ÷ 100": [domination_to_top_k, "top_k_block_count(n, target) * (", "top_k_block_count(n, target) / 100 * ("]
  "`bounds.blocks_on_gap` ÷ 100": [domination_to_top_k, "_enough(math.log(3)", "_enough(math.log(3) / 100"]
  "`bounds.oracle_on_hard` ÷ 10": [lower_bound, "_over(6,", "_over(0.6,"]
  "`bounds.any_rule_on_hard` × 10": [lower_bound, "_over(1,", "_over(10,"]
  "`bounds.tailored` ÷ 100": [lower_bound, "_enough(10 *", "_enough(0.1 *"]
  "`bounds.hidden_set` × 10": [lower_bound, "overlap), rate)", "overlap), rate / 10)"]
  "`bounds.hidden_set_success`: lead over 1/2 ÷ 10": [lower_bound, "1 + math.sqrt(math.expm1", "1 + 0.1 * math.sqrt(math.expm1"]
  "`bounds.normal_ratio`: no root": [sharp_constant, "np.sqrt(np.sinh(np.square(slope)))", "np.sinh(np.square(slope))"]
