"""The default rule against the adversary and the suite, in Domination."""

import math

import report

import topk_lib as tk
from topk_lib import families

FIVE = ["count", "max", "combined", "cubes", "blocks"]
TARGET = 1.12


def described(C):
    kinds = zip(C.repeats, C.p, C.q, strict=True)
    return ", ".join(f"{m:,.0f} at ({p:.5g}, {q:.5g})" for m, p, q in kinds)


def adversary():
    rows = []
    for n in (64, 256, 1024, 4096, 10**6):
        floor = tk.competitive_ratio(families.hidden_planted(n), "bayes", precision=0.007)
        found = tk.worst_case(n, "adaptive")
        over, planted = found.ratio / floor, tk.worst_planted(n, "adaptive").ratio / floor
        met = "yes" if over.high <= TARGET else "no" if over.low > TARGET else "too close to tell"
        rows.append((n, floor / math.sqrt(n), planted, over, met, described(found.instance)))
    names = "n", "floor ÷ √n", "worst planted ÷ floor", "worst found ÷ floor"
    return report.table([*names, f"at most {TARGET}?", "instance"], rows)


def other_rules():
    rows = []
    for rule in tk.rules.RULES:
        found = tk.worst_case(256, rule)
        rows.append((rule, tk.worst_planted(256, rule).ratio, found.ratio, "yes" * found.growing))
    return report.table(["rule", "worst planted", "worst found", "still growing"], rows)


def suite():
    rows = []
    for name, C in families.suite(128).items():
        needed = {rule: tk.sample_complexity(C, rule, precision=0.01) for rule in FIVE}
        ours, oracle = (tk.sample_complexity(C, r, precision=0.01) for r in ("adaptive", "oracle"))
        best = min(FIVE, key=lambda rule: needed[rule].value)
        rows.append((name, ours / oracle, best, ours / needed[best]))
    mean, most = tk.geometric_mean(row[1] for row in rows), max(row[3].high for row in rows)
    return (
        report.table(["instance", "ratio", "best of the five", "÷ that rule"], rows)
        + f"\n\nThe geometric mean of the ratios is {mean}, against a target of 6. The largest "
        f"loss is at most {most:.3f}, against a target of 1.45."
    )


def main():
    report.write(
        "The default rule in Domination",
        f"""\
The ratios are computed, at success ¾. The floor is simulated: it is that of small gaps at base
rate ½, and a mix with rare events may have a higher one. The slope of `adaptive` was fitted at
n = 256 and on the suite, and its form was chosen on mixes at large n, so these figures
are in sample.

{adversary()}

Every built-in rule against the adversary, at n = 256:

{other_rules()}

The suite at n = 128:

{suite()}""",
    )


if __name__ == "__main__":
    main()
