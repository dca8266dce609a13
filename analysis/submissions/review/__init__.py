"""Cut every student's report at its problems, and gather each problem's answers in one document.

A report is untrusted. It is opened only in a worker process, and nothing in it is ever run.
"""
