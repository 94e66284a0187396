"""How well nodes fit a description."""

SURE = 0.5  # a lone candidate this good is acted on
DOUBTFUL = 0.45
POSSIBLE = 0.25  # a candidate this good is asked about
RIVAL = 0.6  # of the best fit; a candidate this good has to be told apart from it

Fits = dict[int, float]  # node id -> from POSSIBLE to 1


def possible(fits: Fits) -> Fits:
    return {node: fit for node, fit in fits.items() if fit >= POSSIBLE}


def contenders(fits: Fits) -> Fits:
    best = max(fits.values(), default=0.0)
    return {node: fit for node, fit in fits.items() if fit >= RIVAL * best}


def doubted(fits: Fits) -> Fits:
    return {node: min(fit, DOUBTFUL) for node, fit in fits.items()}
