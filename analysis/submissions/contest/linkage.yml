title: Crime Linkage Contest
test: linkage_test.csv # `casebrief check` counts rows against this file of the data folder.
files:
  - name: "{last}_{first}_1.csv"
    scores:
      - {metric: log_loss, column: p, truth: y, base_rate: 0.017}
  - name: "{last}_{first}_2.csv"
    scores:
      - {metric: cost, column: linkage, truth: y, false_positive: 1, false_negative: 8, base_rate: 0.017}
bonus: {places: 3, points: 0.5} # In each section, once a student.
deduction: 0 # Points taken for each file that --lenient repaired.
problems: {"1a": 1, "1b": 1, "2": 2, "3a": 1, "3b": 3, "4a": 1, "4b": 1} # Points possible.
