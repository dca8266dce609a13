from analysis import rules


def results(baskets):
    found = rules.discover(rules.mine(baskets, 0.001, 3))
    of_rules = (rules.rule_network, rules.over_years, rules.compare_parts)
    of_baskets = (rules.describe, rules.place_periods)
    levels = rules.apriori_levels(found.itemsets)
    return [found, levels, *(f(found) for f in of_rules), *(f(baskets) for f in of_baskets)]


def usual():
    return results(rules.load(rules.simulate(rows=4000), by="borough"))


def tiny():
    export = rules.load(rules.simulate(rows=3), by="year")
    return results(export) + results(rules.from_lists([["a"], ["a", "b"]]))
