project:
  type: default
  output-dir: _output
  render:
    - "*.qmd"
  post-render: theme/collect.py

# Quarto's own `freeze` and `cache` miss changed data and code; the package caches results itself.
execute:
  error: false
  warning: false
  daemon: false # A kept kernel would hold the old modules and environment.

lang: en
callout-icon: false
tbl-colwidths: false
filters:
  - at: pre-ast
    path: theme/report.lua

format:
  html:
    theme: [yeti, theme/report.scss]
    toc: true
    toc-depth: 2
    toc-expand: true
    format-links: false
    embed-resources: true
    html-math-method: mathml
    code-overflow: wrap
  typst:
    include-in-header: theme/report.typ
    include-before-body:
      text: "#set par(justify: false)" # Justifying would stretch wrapped code.
    papersize: us-letter
    margin: { x: 0.9in, y: 0.85in }
    fontsize: 10.5pt
