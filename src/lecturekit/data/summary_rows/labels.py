"""Recognizes labels such as "Class average" and "Points Possible", in several languages."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

# For each statistic: terms that could also name an observation, then terms that could not.
_TERMS = {
    "sum": (
        "total, sum, all, overall, combined, summe, gesamt, alle, somme, ensemble, suma, todos, "
        "soma, totale, somma, som, summa, yhteensä, razem, celkem, toplam, сумма",
        "totals, subtotal, subtotals, sub total, grand total, insgesamt, gesamtsumme, "
        "zwischensumme, gesamtergebnis, sous total, total général, totaux, total general, totales, "
        "total geral, totale complessivo, totaal, subtotaal, eindtotaal, totalt, i alt, ogółem, "
        "итого, всего, 合计, 总计, 小计, 合計, 総計, 總計, 小計, 합계",
    ),
    "mean": (
        "mean, average, avg, mittel, schnitt, moyenne, media, média, medel, średnia, průměr, "
        "ortalama, среднее",
        "ø, mean sd, m sd, "
        "averages, arithmetic mean, weighted average, weighted mean, mittelwert, durchschnitt, "
        "klassendurchschnitt, notendurchschnitt, promedio, gemiddelde, medelvärde, gennemsnit, "
        "gjennomsnitt, keskiarvo, 平均, 平均分, 平均值, 平均点, 평균",
    ),
    "median": ("median, médiane, mediana, mediaan, медиана", "中位数, 中央値"),
    "standard deviation": (
        "sd, s d, std, standard deviation, écart type, desviación estándar, desviación típica, "
        "desvio padrão, deviazione standard, standardabweichung",
        "stdev, stddev, std dev, st dev, std deviation, stdev s, stdev p, stabw, "
        "standaarddeviatie, standaardafwijking, 标准差, 標準偏差",
    ),
    "variance": ("variance, var, varianz, varianza", ""),
    "standard error": ("se, sem, standard error, std error, standardfehler", ""),
    "maximum": (
        "max, maximum, highest, high, best, top, máximo, massimo, максимум, 最高",
        "最高分",
    ),
    "minimum": ("min, minimum, lowest, low, worst, mínimo, минимум, 最低", "最低分"),
    "range": ("range, spannweite, étendue", ""),
    "mode": ("mode, modus, moda", ""),
    "lower quartile": ("q1, lower quartile, first quartile, 1st quartile, 25th percentile", ""),
    "upper quartile": ("q3, upper quartile, third quartile, 3rd quartile, 75th percentile", ""),
    "count": (
        "count, n, number, responses, submitted, anzahl, effectif, recuento, aantal, 人数",
        "number of students, no of students, number of responses, sample size, valid n",
    ),
    "limit": (
        "points, marks, possible, available, perfect, full, key, maximal, punkte, sur",
        "total possible, highest possible, scored out of, "
        "points possible, possible points, out of, marks out of, marked out of, full marks, "
        "marks available, available marks, points available, max possible, maximum possible, "
        "model answer, musterlösung, perfect score, answer key, "
        "höchstpunktzahl, maximalpunktzahl, maximale punktzahl, "
        "mögliche punkte, erreichbare punkte, barème, points possibles, note maximale, noté sur, "
        "puntos posibles, puntuación máxima, puntaje máximo, nota máxima, pontos possíveis, "
        "punteggio massimo, punti possibili, mogelijke punten, maxpoäng, 满分, 満点, 配点",
    ),
    "weight": (
        "weight, worth, gewicht, coefficient, coef, coeff, peso, poids",
        "of grade, of final grade, of course, "
        "weights, weighting, weightings, weightage, gewichtung, pondération, ponderación, weging",
    ),
    "annotation": (
        "summary, statistics, due, deadline",
        "due date, date due, pass mark, summary statistics, manual posting",
    ),
    "test account": (
        "",
        "test student, student test, sample student, demo student, example student, "
        "survey preview, estudiante de prueba",
    ),
}
# A term with one of these, as in "Class average" or "Max marks", names no observation.
_QUALIFIERS = (
    "class, course, cohort, column, overall, grand, score, scores, mark, marks, grade, points, "
    "pts, value, students, of, the, klasse, punkte, punktzahl, classe, clase, turma, nota, note, "
    "de, la, da, del, der, generale, general, geral"
)
# These are also given names, ratings or codes.
_COMMON_WORDS = {"max", "min", "high", "low", "best", "top", "worst", "all", "n", "se", "sd"}
_COMMON_WORDS |= {"full", "key", "sur", "worth", "available", "perfect", "possible"}
_COMMON_WORDS |= {"q1", "q3", "massimo", "maximo", "var", "som", "sem", "media", "marks", "soma"}
_COMPARISONS = {"above", "below", "than", "about", "over", "under", "at", "on", "near"}
_MARK_WORDS = {"pts", "points", "marks"}
_MAX_LABEL_LENGTH = 60
TOTAL_LABEL = re.compile(r"(?i)(?:grand |sub-?)?totals?|sum|summe|gesamt")


@dataclass(frozen=True)
class Label:
    """What a cell's text says that its row holds.

    Attributes:
        statistic: A key of `_TERMS`, `target`, or an empty string for a row that has no label.
        strength: `certain` can name no observation ("Class average"), `term` could ("Total"),
            `common` often does ("Max"), `qualified` ends in a term ("State total"), and `partial`
            only contains one ("Total Energies"). `blank` is an empty cell, and `none` is any text.
    """

    statistic: str
    strength: Literal["certain", "term", "common", "qualified", "partial", "blank", "none"]

    @property
    def is_phrase(self) -> bool:
        """Whether the text has other words beside its term."""
        return self.strength in ("qualified", "partial")


NO_LABEL = Label("", "none")
# These count only as the whole text: "First class" and "Year 9" are observations.
_WHOLE_LABELS = {
    Label("mean", "term"): "(?:whole )?class|cohort|klasse|classe|clase",
    Label("sum", "term"): "year|annual|ytd",
    Label("sum", "qualified"): r"world|national|oecd|european union|euro ?(?:area|zone)|eu ?\d\d",
    Label("target", "term"): r"target|goal|benchmark|threshold|cut ?off|ziel|objectif|pass rate"
    r"|\d+\w* percentile|(?:number |no |n )?(?:pass|fail)(?:ing|ed)|grade to pass",
    Label("limit", "partial"): "hps|solution|instructor|example",
}


def _split_words(text: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", decomposed))


_LABELS = {
    key: Label(statistic, "certain" if index else "common" if key in _COMMON_WORDS else "term")
    for statistic, lists in _TERMS.items()
    for index, terms in enumerate(lists)
    for term in terms.split(", ")
    if (key := " ".join(_split_words(term)))
}
_QUALIFIER_WORDS = set(_split_words(_QUALIFIERS))
# A quick filter for long columns, which finds totals and means.
LABEL_PATTERN = "(?i)" + "|".join(
    term
    for statistic in ("sum", "mean", "test account")
    for term in [*", ".join(_TERMS[statistic]).split(", "), "student, test"]
    if term not in ("", "all")
)


def parse_label(text: str) -> Label | None:
    """Return the statistic that `text` names, or None if it names none."""
    if len(text) > _MAX_LABEL_LENGTH:
        return None
    words = _split_words(re.sub(r"\(.*\)|\[.*\]", "", text))
    if label := _LABELS.get(" ".join(words)):
        return Label(label.statistic, "certain") if text.rstrip().endswith(":") else label
    if text.endswith("_previewuser"):
        return Label("test account", "certain")
    core = [word for word in words if word not in _QUALIFIER_WORDS]
    if (label := _LABELS.get(" ".join(core))) and label.statistic != "test account":
        # "Mark Best" is a student, and "High class" is a category.
        is_certain = label.strength != "common" or (
            core[0] in ("max", "min") and words[-1] != "mark"
        )
        is_certain |= " ".join(words) in ("max mark", "all students") or words[-1] == "score"
        return Label(label.statistic, "certain" if is_certain else "partial")
    for label, regex in _WHOLE_LABELS.items():
        if re.fullmatch(regex, " ".join(words)):
            return label
    for phrase in [*map(" ".join, pairwise(words)), *words]:
        label = _LABELS.get(phrase)
        if not label or label.statistic in ("annotation", "test account"):
            continue
        if label.strength != "common" or phrase in ("all", "sd", "max", "min"):
            is_final = phrase == words[-1] and label.statistic in ("sum", "mean", "median")
            is_qualified = (is_final and _COMPARISONS.isdisjoint(words)) or bool(
                re.fullmatch(r"All [a-z]+s", text)
            )
            return Label(label.statistic, "qualified" if is_qualified else "partial")
    return None if _MARK_WORDS.isdisjoint(words) else Label("limit", "partial")
