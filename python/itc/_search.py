"""The smallest artifact that a user's own score accepts."""

import math
from collections.abc import Callable

from itc._errors import BudgetError, Error
from itc._model import Model

# A ratio or a width.
Budget = tuple[float | None, int | None]

LEAST_RATIO, MOST_RATIO = 3.0, 24.0
# Halving the range so often leaves the ratio within 7%.
ROUNDS = 5


def smallest_that_scores(
    build: Callable[[float | None, int | None], Model],
    evaluate: Callable[[Model], float],
    max_drop: float,
) -> tuple[Model, Budget, dict[str, float]]:
    """Return the model, its budget, and its score beside the float model's.

    Scores need not fall steadily with size, so a smaller one may exist; the result always passes.
    """
    if not max_drop >= 0:
        raise Error(f"expected max_drop to be 0 or more, but found {max_drop}")
    exact: Budget = None, 32
    best, chosen = build(*exact), exact
    score = baseline = float(evaluate(best))
    if not math.isfinite(baseline):
        raise Error(f"expected evaluate to give the float model a score, but found {baseline}")

    def passes(budget: Budget) -> bool:
        nonlocal best, chosen, score
        try:
            model = build(*budget)
        except BudgetError:
            return False
        own = float(evaluate(model))
        # A drop of exactly the limit passes, however the subtraction rounds.
        if not (baseline - own <= max_drop or math.isclose(baseline - own, max_drop)):
            return False
        if model.report["artifact_bytes"] < best.report["artifact_bytes"]:
            best, chosen, score = model, budget, own
        return True

    low, high = LEAST_RATIO, MOST_RATIO
    for _ in range(ROUNDS):
        middle = round(math.sqrt(low * high), 2)
        low, high = (middle, high) if passes((middle, None)) else (low, middle)
    if chosen == exact:
        passes((None, 16))
    return best, chosen, {"float_score": baseline, "score": score}
