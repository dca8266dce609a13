"""From a grader's marks to each student's feedback, and to Canvas."""
