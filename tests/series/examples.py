from analysis import series


def every_result(crimes, known):
    pairs = series.make_pairs(crimes, known)
    models = series.fit_models(crimes, known, pairs)
    unsolved = series.compare_unsolved(crimes, known, models.scorer)
    headlines = {
        "candidates": series.rank_candidates(crimes, known, models.scorer),
        "posterior": series.link_probabilities(unsolved),
        "repeats": series.near_repeats(crimes, permutations=19),
        "spots": series.hot_spots(unsolved),
        "validation": series.validate(crimes, known, models),
    }
    sheets = [*headlines["candidates"].sheets(1), *headlines["posterior"].sheets(1)]
    return (
        headlines
        | dict(enumerate(sheets))
        | {
            "findings": series.Findings(**headlines),
            "overview": series.Overview(crimes, known),
            "pairs": pairs,
            "models": models,
            "clusters": series.cluster(unsolved),
        }
    )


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
