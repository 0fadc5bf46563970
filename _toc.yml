format: jb-book
root: book/index
parts:
  - caption: The paper
    numbered: 1
    chapters:
      - file: book/problems
      - file: book/information
      - file: book/counting_gap
      - file: book/max_failure
      - file: book/upper_bound
      - file: book/any_probabilities
      - file: book/domination_to_top_k
      - file: book/lower_bound
      - file: book/where_counting_is_right
  - caption: Beyond the paper
    numbered: 1
    chapters:
      - file: book/no_logarithm
      - file: book/sharp_constant
      - file: book/adaptive_rule
  - caption: Your turn
    numbered: 1
    chapters:
      - file: book/real_votes
      - file: book/own_rule
      - file: book/lab
  - caption: Reference
    chapters:
      - file: book/reference/ledger
      - file: book/reference/paper
      - file: book/reference/notation
      - file: book/reference/api
      - file: book/reference/cli
      - file: book/reference/data
      - file: book/reference/measuring
      - file: book/reference/measurements
      - file: book/reference/teaching
      - file: book/reference/cite
      - file: book/reference/contributing
      - file: book/reference/bibliography
