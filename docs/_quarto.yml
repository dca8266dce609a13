# The API reference. `quartodoc build --config docs/_quarto.yml` writes it into reference/.
project:
  type: website
  render: ["reference/*.qmd"]

quartodoc:
  package: analysis
  title: casebrief reference
  dynamic: true # Some packages load their names on first use.
  sections:
    - title: Studies
      desc: One for each report.
      contents:
        - kind: page
          path: linkage
          package: analysis.linkage
          summary: { name: linkage, desc: "The homework's models and contest." }
          contents: [
            Contest, ForestFit, Holdouts, Pairs, PenalizedFit, Shift, TrainingRoc, compare,
            find_data, fit_forest, fit_penalized, header, load, measure_shift, repeat_holdout,
            simulate, training_roc
          ]
        - kind: page
          path: series
          package: analysis.series
          summary: { name: series, desc: "Leads on offenders, and crimes that belong together." }
          contents: [
            Candidates, CaseSheet, Clusters, Crimes, Findings, Homework, HotSpots, KnownSeries,
            Models, NearRepeats, Overview, Pairs, Posterior, Scorer, Unsolved, Validation,
            best_series, cluster, compare_unsolved, evidence, fit_models, header, hot_spots,
            link_probabilities, load, load_boundaries, make_pairs, near_repeats,
            rank_candidates, read_crimes, read_offenders, set_homework, show_sheets, simulate,
            validate
          ]
        - kind: page
          path: counties
          package: analysis.counties
          summary: { name: counties, desc: "From an audit to a validated model." }
          contents: [
            Areas, Checks, Chosen, Exploration, Finding, Groups, Importance, Ladder, Maps,
            Panel, Regression, check_model, compare_groups, compare_models, compare_years,
            drop_each, explain, explore, find_data, fit_formula, glossary, header, in_brief,
            load, map_areas, north_carolina
          ]
        - kind: page
          path: recidivism
          package: analysis.recidivism
          summary: { name: recidivism, desc: "Whether a network predicts re-arrest." }
          contents: [
            Audit, Cohort, Evaluation, Features, Findings, GroupErrors, Importance, LaterTest,
            NaiveDesign, Network, Rearrests, Records, audit, build_features, build_network,
            centralities, errors_by_group, evaluate, find_data, findings, follow, header,
            importance, load, naive_design, rates_table, rearrests, record_headline, simulate,
            try_later_years
          ]
        - kind: page
          path: narratives
          package: analysis.narratives
          summary: { name: narratives, desc: "Incidents that read alike." }
          contents: [
            Comparison, Dictionary, Example, Features, Findings, Gaps, Groups, Incidents, Index,
            Matches, Profiles, build_index, compare, explain, find_data, find_gaps, find_groups,
            find_model, header, keyword_vectors, load, load_model, match_incident, match_query,
            profile, read_dictionary, simulate, write_files
          ]
        - kind: page
          path: rules
          package: analysis.rules
          summary: { name: rules, desc: "Items that go together." }
          contents: [
            apriori_levels, compare_parts, describe, discover, find_data, from_lists, header,
            load, mine, over_years, place_periods, rule_network, simulate
          ]
    - title: Shared parts
      desc: For a document or a report of your own.
      contents:
        - kind: page
          path: submissions
          package: analysis.submissions
          summary: { name: submissions, desc: "Describe a contest, and write its files." }
          contents: [
            Contest, Submission, read_contest, write_submission
          ]
        - kind: page
          path: models
          package: analysis.models
          summary: { name: models, desc: "For any table." }
          contents: [
            AdditiveLogistic, Forest, ForestRegressor, PenalizedLinear, PenalizedLogistic
          ]
        - kind: page
          path: text
          package: analysis.text
          summary: { name: text, desc: "Likeness of texts." }
          contents: [
            Vectors, find_model, load_model, nearest, vectorize
          ]
        - kind: page
          path: display
          package: analysis.display
          summary: { name: display, desc: "Text, tables and plots that keep a user's text as text." }
          contents: [
            Plot, Prose, Result, Table, Unavailable, bullets, callout, count, escape, header,
            interval, left_out, listing, new_panels, new_plot, number, paragraphs, percent,
            prose, series_style, shorten
          ]
        - kind: page
          path: tables.reader
          package: analysis.tables.reader
          summary: { name: tables.reader, desc: "Read a table." }
          contents: [read_table]
        - kind: page
          path: tables.sheet
          package: analysis.tables.sheet
          summary: { name: tables.sheet, desc: "Check and convert its columns." }
          contents: [Sheet]
        - kind: page
          path: incidents.records
          package: analysis.incidents.records
          summary: { name: incidents.records, desc: "Load dated records." }
          contents: [load_records, Records]
        - kind: page
          path: incidents.casting
          package: analysis.incidents.casting
          summary: { name: incidents.casting, desc: "Say which columns they need." }
          contents: [Needs]
        - kind: page
          path: runtime.report
          package: analysis.runtime.report
          summary: { name: runtime.report, desc: "The running report." }
          contents: [Report]
        - kind: page
          path: runtime.inputs
          package: analysis.runtime.inputs
          summary: { name: runtime.inputs, desc: "Declare its files." }
          contents: [Inputs]
        - kind: page
          path: runtime.cache
          package: analysis.runtime.cache
          summary: { name: runtime.cache, desc: "Keep a result." }
          contents: [cached]
        - kind: page
          path: publish.render
          package: analysis.publish.render
          summary: { name: publish.render, desc: "Render from Python." }
          contents: [render]
