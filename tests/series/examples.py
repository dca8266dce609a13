from analysis import series


def every_result(crimes, known):
    pairs = series.make_pairs(crimes, known)
    models = series.fit_models(crimes, known, pairs)
    unsolved = series.compare_unsolved(crimes, known, models.scorer)
    return {
        "overview": series.Overview(crimes, known),
        "pairs": pairs,
        "models": models,
        "candidates": series.rank_candidates(crimes, known, models.scorer),
        "clusters": series.cluster(unsolved),
        "posterior": series.link_probabilities(unsolved),
        "validation": series.validate(crimes, known, models, folds=2),
    }


def simulated(size):
    table, offenders = series.simulate(5, size)
    crimes = series.read_crimes(table)
    return crimes, series.read_offenders(offenders, crimes)


def usual():
    crimes, known = simulated(300)
    results = every_result(crimes, known)
    return [*results.values(), series.set_homework(crimes, known, results["pairs"])]


def tiny():
    return list(every_result(*simulated(3)).values())
