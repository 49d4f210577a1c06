"""Intervals for statistics. Pure, with no random draws. docs/noise.md says which method applies when.

Import from the modules, so that a claim with no statistic never loads NumPy:

    sample      Sample(values, clusters=None, serial=False)   finite numbers; it caches, so keep one a column
                Statistic(sample, q=None)                     its mean or rate, or its quantile q; .estimate
    summaries   Summarised(summary, name, scale=1.0)          a statistic that a tool reported; .estimate
    intervals   single(a, alpha)
                difference(a, b, alpha, weights=(1, -1), paired=False)    weights[0] * a + weights[1] * b
                ratio(a, b, alpha, paired=False)
    interval    Interval(estimate, low, high, n, method, note, problem)   open ends are infinite; no NumPy
    needed      samples_needed(interval, bound)               no NumPy
    sequential  looks(maximum), alpha_at(runs, maximum, alpha)            no NumPy

`alpha` is 1 - confidence. `paired` means that row i of one sample belongs with row i of the other. A rate
is the mean of values that are all 0 or 1.
"""
