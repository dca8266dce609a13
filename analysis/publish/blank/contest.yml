# What students hand in, and how it is scored. `casebrief check`, `casebrief grade` and
# `write_submission` find this file in the project.
title: Homework
test: test.csv # `casebrief check` counts rows against this file in data/.
files:
  - name: "{last}_{first}.csv"
    # The metrics are log_loss, cost, mse, rmse, mae, auc, accuracy and coverage.
    # The columns named here are the file's header; `truth` is a column of the grader's file.
    scores:
      - {metric: mse, column: yhat, truth: y}
bonus: {places: 3, points: 0.5} # In each section, once a student.
# sections: [Lab 1, Lab 2] # Those that count, for a student who is in several.
deduction: 1 # Points taken for each file that --lenient repaired.
problems: {"1a": 2, "1b": 3, "2": 5} # Points possible, by the report's headings.
