"""The sentences of inference that kinds share."""

from collections.abc import Iterable

from lecturekit.results.metadata import DatasetMetadata, Variable
from lecturekit.results.numbers import format_p_value, format_percent
from lecturekit.results.words import ScopeStatement, capitalize_sentence, join_words
from lecturekit.runtime.rows import Rows

# A census has no sampling error, so inference from it is about this and not about its population.
_PROCESS = "in the process that produced the data"


def describe_population(rows: Rows) -> str:
    """Return what a hypothesis is about: `among houses in Ames`, or a census's process."""
    if rows.about.design == "census":
        return _PROCESS + (f" on {rows.population}" if rows.condition else "")
    preposition = "in" if rows.about.population.startswith("the population") else "among"
    return f"{preposition} {rows.population}"


def _qualify_claim(about: DatasetMetadata | None) -> str:
    return f", {_PROCESS}," if about and about.design == "census" else ""


def describe_confidence(level: float, about: DatasetMetadata | None = None) -> str:
    """Return the opening of a sentence that states an interval, qualified for a census."""
    return f"We are {format_percent(level)} confident that{_qualify_claim(about)}"


def describe_conclusion(
    p: float, alpha: float, claim: str, about: DatasetMetadata | None = None
) -> str:
    """Return the verdict of a test.

    Args:
        p: The p-value.
        alpha: The significance level.
        claim: The alternative hypothesis as a clause, such as `the mean price differs from $5`.
        about: The data set. For a census, `claim` is said of the process that produced it.
    """
    opening, level = f"With {format_p_value(p, alpha).stated}, we", format_percent(alpha)
    evidence = f"evidence that{_qualify_claim(about)} {claim}"
    if p < alpha:
        strength = "strong " if p < 0.001 else ""
        return (
            f"{opening} reject the null hypothesis at the {level} level: "
            f"the data give {strength}{evidence}."
        )
    return (
        f"{opening} do not reject the null hypothesis at the {level} level: the data do not give "
        f"convincing {evidence}. That does not show that the null hypothesis is true."
    )


def describe_scope(about: DatasetMetadata, predictors: Iterable[Variable] = ()) -> str:
    """Return what the study's design allows a reader to conclude from an association.

    Args:
        about: The data set.
        predictors: The explanatory columns of the association, never its response.
    """
    if about.design == "randomized":
        return ScopeStatement(_describe_randomized_scope(list(predictors)))
    statements = {
        "observational": "The data are observational, so an association in them does not show "
        "that one variable causes the other.",
        "census": "The data cover the whole population, so there is no sampling error: intervals "
        "and tests speak only of the process that produced it, and do not show cause.",
        "simulated": "The data are simulated, so the results describe the simulation and not "
        "the real world.",
    }
    return ScopeStatement(statements[about.design])


def _describe_randomized_scope(predictors: list[Variable]) -> str:
    assigned = [each.label for each in predictors if each.is_treatment]
    observed = [each.label for each in predictors if not each.is_treatment]
    if not assigned:
        return "An association shows cause only for a variable that was assigned at random."
    verb, pronoun = ("were", "them") if assigned[1:] else ("was", "it")
    sentence = (
        f"{capitalize_sentence(join_words(assigned))} {verb} assigned at random, so a difference "
        f"in a later outcome that chance cannot explain can be put down to {pronoun}."
    )
    if not observed:
        return sentence
    return f"{sentence} That does not extend to {join_words(observed, 'or')}."
