"""Decides whether each candidate row is a summary, an observation or ambiguous."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lecturekit.data.headers import is_year_name
from lecturekit.data.summary_rows.arithmetic import STATISTICS, Indices, Match, match_statistics
from lecturekit.data.summary_rows.candidates import (
    MAX_BLOCK_SIZE,
    MAX_SEARCHED_ROWS,
    Candidates,
    TableView,
    find_arithmetic_candidates,
    find_candidates,
)
from lecturekit.data.summary_rows.labels import NO_LABEL, TOTAL_LABEL, Label
from lecturekit.data.summary_rows.regions import find_aggregate_rows, is_state_row

# A larger group of rows with one label is judged by a sample of this size.
_GROUP_SAMPLE_SIZE = 12
# By the label's strength, and whether the row is at an end of the table: the probabilities of a
# coincidence below which a match makes the row a summary, and below which it makes it ambiguous.
_THRESHOLDS = {
    ("term", True): (0.05, math.inf),
    ("term", False): (0.002, 0.02),
    ("common", True): (0.002, math.inf),
    ("common", False): (1e-4, 0.002),
    ("qualified", True): (0.05, math.inf),
    ("qualified", False): (0.002, 0.02),
    ("partial", True): (0.02, 0.1),
    ("partial", False): (0.002, 0.01),
    ("blank", True): (0.02, 0.1),
    ("blank", False): (0.001, 0.005),
    ("none", True): (1e-4, 0.002),
    ("none", False): (1e-5, 1e-4),
}
_RATE_NAME = re.compile(
    r"(?i)%|(?<![a-z])(?:rate|per|pct|percent(?:age)?|share|ratio|average|avg|mean|median)(?![a-z])"
)
# Under such a header, Target is a retailer or a stimulus, and Benchmark a model.
_TARGET_HEADER = re.compile(
    r"(?i)compan|store|shop|retail|brand|firm|chain|stock|stimul|condition|model|method"
)
_COMPANY_HEADER = re.compile(r"(?i)compan|firm")
_USUAL_MAXIMA = (5, 10, 15, 20, 25, 30, 40, 50, 60, 75, 80, 100)


@dataclass(frozen=True)
class Finding:
    """A row that is a summary if `is_certain`, and otherwise may be one."""

    row: int
    is_certain: bool
    # The column of the row's label, if it has one.
    label_column: str = ""
    match: Match | None = None


@np.errstate(over="ignore", invalid="ignore")
def find_summary_rows(view: TableView, kept_rows: Collection[int]) -> list[Finding]:
    """Return the rows of `view` that are or may be summaries, in order, but for `kept_rows`."""
    groups = [
        replace(group, rows=rows)
        for group in find_candidates(view)
        if len(rows := group.rows[~np.isin(group.rows, list(kept_rows))])
    ]
    detector = _Detector(view, groups)
    for group in groups:
        detector.judge_group(group)
    # The first row may hold maximum marks, and the last a total of rows between subtotals.
    end_rows = {0, view.row_count - 1} if view.row_count <= MAX_SEARCHED_ROWS else set()
    detector.judge_rows((find_arithmetic_candidates(view) | end_rows).difference(kept_rows))
    detector.judge_neighbours()
    for rows, column in find_aggregate_rows(view):
        for row in rows.tolist():
            detector.findings.setdefault(row, Finding(row, False, column))
    return [finding for row, finding in sorted(detector.findings.items()) if row not in kept_rows]


class _Detector:
    def __init__(self, view: TableView, groups: list[Candidates]) -> None:
        self.view = view
        self.findings: dict[int, Finding] = {}
        # The rows to judge one by one, with the size of the group that each is from.
        self.pending: dict[int, tuple[Label, str, int]] = {}
        self.has_subtotals = False
        # All candidates, and those whose label is seldom an observation's.
        self.is_candidate = np.zeros(view.row_count, dtype=bool)
        self.is_likely = self.is_candidate.copy()
        self.groups = groups
        self._mark_candidates()

    def _mark_candidates(self) -> None:
        self.is_candidate[:] = self.is_likely[:] = False
        for group in self.groups:
            self.is_candidate[group.rows] = True
            self.is_likely[group.rows] |= group.label.strength in ("certain", "term")

    def judge_group(self, group: Candidates) -> None:
        """Judge the rows of `group` together if they agree, or else add them to `pending`."""
        rows, label = group.rows, group.label
        is_certain = True if label.statistic == "test account" else None
        matches: dict[int, Match | None] = {}
        if len(rows) > 1 and not is_certain:
            sample = rows[:: math.ceil(len(rows) / _GROUP_SAMPLE_SIZE)].tolist()
            is_own = np.zeros_like(self.is_candidate)
            is_own[rows] = True
            masks = [self.is_candidate, self.is_likely | is_own, is_own]
            for row in sample:
                matches[row] = self._match(row, label, self._iterate_blocks(row, masks))
                if len(matches) == 3 and len(rows) > len(sample) and not any(matches.values()):
                    break
            is_certain = self._judge_sample(group, matches)
            self.has_subtotals |= bool(is_certain)
        if is_certain is not None:
            for row in rows.tolist():
                self._add_finding(Finding(row, is_certain, group.column, matches.get(row)))
            return
        count = len(rows)
        if count > _GROUP_SAMPLE_SIZE:
            # An ordinary category, though a total could still end the table.
            is_total = label.statistic in ("sum", "")
            rows = rows[is_total & np.isin(rows, [0, self.view.row_count - 1])]
            self.groups = [other for other in self.groups if other is not group]
            self.groups.append(replace(group, rows=rows))
            self._mark_candidates()
        for row in rows.tolist():
            # A row that has a name of its own is seldom a summary.
            is_weak = group.column and self.view.has_identifier(row, group.column)
            is_repeated = count > 1 and label.strength == "certain"
            own = replace(label, strength="partial") if is_weak or is_repeated else label
            own = NO_LABEL if is_weak and not label.statistic else own
            # A label in any column takes precedence over a blank or a partial one.
            if row not in self.pending or (
                label.statistic
                and self.pending[row][0].strength not in ("certain", "term", "common")
            ):
                self.pending[row] = (own, group.column, count)

    def _judge_sample(self, group: Candidates, matches: dict[int, Match | None]) -> bool | None:
        """Return True for summaries, False for ambiguous rows, and None if the rows disagree."""
        label, first = group.label, int(group.rows[0])
        close = [match for match in matches.values() if match]
        probabilities = [match.probability for match in close if match.column_count]
        # One of a few rows may be a grand total, which no block matches.
        min_count = max(2, 0.65 * len(matches))
        if len(probabilities) >= min_count and math.prod(probabilities) < 1e-3:
            is_uniform = not label.is_phrase and label.strength != "blank"
            if len(probabilities) == len(matches) or len(group.rows) > len(matches) or is_uniform:
                return True
        if label.strength == "certain":
            if self._is_atypical(first, group.column):
                return True
            return False if label.statistic == "sum" else None
        is_total = label == Label("sum", "term") and len(close) >= max(3, 0.8 * len(matches))
        return False if is_total else None

    def judge_rows(self, arithmetic_rows: Collection[int]) -> None:
        """Judge the pending rows and `arithmetic_rows` one by one, from the top."""
        rows = dict.fromkeys(arithmetic_rows, (NO_LABEL, "", 1)) | self.pending
        for row, (label, column, group_size) in sorted(rows.items()):
            if row in self.findings or (label is NO_LABEL and is_state_row(self.view, row)):
                continue
            match = self._match(row, label, self._iterate_references(row))
            # A row number can equal a sum or a mean of the others, as 3 = 0 + 1 + 2.
            if match and match.column_count == 1 and self.view.is_counter(match.column):
                match = None
            is_certain = self._judge_row(row, label, column, group_size, match)
            if is_certain is not None:
                self._add_finding(Finding(row, is_certain, column, match))

    def _judge_row(
        self, row: int, label: Label, column: str, group_size: int, match: Match | None
    ) -> bool | None:
        """Return True for a summary, False for an ambiguous row, and None for an observation."""
        view, is_at_end = self.view, row in self._list_end_rows(row)
        is_exact = bool(match and match.column_count)
        # A table may be about statistics, with a row for each.
        if not is_exact and self.is_likely.sum() > (~self.is_candidate).sum() < 4:
            return None
        if label.strength == "certain":
            return is_at_end or is_exact or self._is_atypical(row, column)
        is_term = label.strength in ("term", "common")
        if is_term and (is_at_end or is_exact) and view.is_misplaced(row, column):
            return True
        if match and is_exact:
            probability = match.probability * (1 if is_at_end else group_size)
            if label is NO_LABEL and not is_at_end:
                probability *= min(view.row_count, 100)
            if view.has_extra_decimals(row, match.reference):
                probability /= 100
            elif label is NO_LABEL and match.statistic == "mean":
                # Typical observations are common, and their columns are correlated.
                probability *= 1000
            max_certain, max_ambiguous = _THRESHOLDS[label.strength, is_at_end]
            if label.strength == "term" and is_at_end and len(match.reference) >= 10:
                max_certain *= 3
            # Without a column of text, the total that ends a table can have no label.
            if not view.texts and row == view.row_count - 1 and match.statistic == "sum":
                max_certain = max_ambiguous
            if probability < max_ambiguous and (group_size == 1 or probability < 0.02):
                return probability < max_certain
        if label.strength == "qualified" and view.is_identifier(column):
            return False if is_at_end or self._is_atypical(row, column) else None
        if not is_at_end or (group_size > 1 and label.strength != "blank"):
            return None
        return self._judge_end_row(row, label, column, match)

    def _judge_end_row(
        self, row: int, label: Label, column: str, match: Match | None
    ) -> bool | None:
        """Judge a row at an end of the table that equals no statistic."""
        view, observations = self.view, self._list_observations(row)
        values = np.array([numbers[row] for numbers in view.numbers.values()])
        values = values[~np.isnan(values)]
        has_blank = len(observations) > 4 and view.has_unusual_blank(row, observations)
        is_top = 2 * row < view.row_count
        is_highest = any(
            numbers[row] > np.nanmax(numbers[observations], initial=-np.inf)
            for numbers in view.numbers.values()
        )
        if label.statistic == "target" and len(observations) > 4 and view.is_identifier(column):
            return None if _TARGET_HEADER.search(column) and not has_blank else False
        is_usual = is_top and label.statistic and np.isin(values, _USUAL_MAXIMA).all()
        if label.statistic in ("maximum", "limit") or is_usual or (has_blank and is_highest):
            is_named = label.strength == "term" and label.statistic in ("maximum", "limit")
            is_weight = label.statistic == "weight" and values.sum() == 100
            is_eligible = (is_top or is_named or len(values) > 1) and not is_weight
            if is_eligible and self._is_upper_limit(row, observations):
                return is_top and is_named
        if label == Label("sum", "term"):
            # The total of rates is a mean with weights that the file may not have.
            has_only_rates = len(values) and all(map(_RATE_NAME.search, view.numbers))
            is_footer = not is_top and TOTAL_LABEL.fullmatch(view.get_text(column, row))
            if (is_footer and not _COMPANY_HEADER.search(column)) or has_only_rates:
                return False
        if len(values) > 1 and np.isclose(values.sum(), [1, 100]).any():
            if label.statistic == "weight":
                return True
            # In a table of shares, every row has that sum.
            other_sum = sum(numbers[observations[:1]].sum() for numbers in view.numbers.values())
            if has_blank and not np.isclose(other_sum, values.sum(), rtol=0.05):
                return False
        if label.strength == "term":
            is_unusual = has_blank or view.has_extra_decimals(row, observations)
            # A table of measures such as height and weight has few rows.
            if label.statistic == "weight" and is_top and len(observations) >= 10:
                is_unusual = True
            return False if match or is_unusual else None
        if match and label.strength == "partial" and label.statistic == match.statistic == "sum":
            return False if row == view.row_count - 1 else None
        if match and label.strength in ("partial", "blank"):
            return False if view.has_extra_decimals(row, observations) else None
        return None

    def judge_neighbours(self) -> None:
        """Judge the rows beside summaries, and the rows that a summary of the table leaves out."""
        row_count = self.view.row_count
        for row, finding in sorted(self.findings.items()):
            others = [self.findings.get(row + step) for step in (-1, 1)]
            if _is_exact(finding) and any(o and (o.is_certain or _is_exact(o)) for o in others):
                self.findings[row] = replace(finding, is_certain=True)
        summaries = [finding for finding in self.findings.values() if finding.is_certain]
        is_counted = np.zeros(row_count, dtype=bool)
        overall = None
        for finding in summaries:
            if finding.match and _is_exact(finding):
                is_counted[finding.match.reference] = True
                if 2 * len(finding.match.reference) > row_count - len(summaries):
                    overall = overall or finding
        if overall and overall.match and overall.match.statistic != "sum":
            is_counted[overall.row :] &= overall.row < max(
                row_count // 2, row_count - MAX_BLOCK_SIZE
            )
        end_rows = self._list_end_rows()
        uncounted = [row for row in end_rows if not is_counted[row] or not self._has_numbers(row)]
        if (
            overall
            and not self.has_subtotals
            and (~is_counted).sum() <= len(summaries) + MAX_BLOCK_SIZE
        ):
            uncounted = sorted({*uncounted, *np.flatnonzero(~is_counted).tolist()})
        else:
            overall = None
        for row in uncounted:
            if row not in self.findings or not self.findings[row].is_certain:
                self._judge_uncounted_row(row, overall, end_rows)

    def _judge_uncounted_row(self, row: int, overall: Finding | None, end_rows: list[int]) -> None:
        label, column, group_size = self.pending.get(row, (NO_LABEL, "", 1))
        block = [r for r in end_rows if r != row and abs(r - row) < min(MAX_BLOCK_SIZE, 3)]
        if label.strength == "term" and group_size == 1:
            if any(r in self.findings and self.findings[r].is_certain for r in block):
                self.findings[row] = Finding(row, True, column)
            elif any(self.is_likely[r] for r in block) and (~self.is_candidate).sum() > 3:
                self.findings.setdefault(row, Finding(row, False, column))
        if row in self.findings or not (overall and overall.match and self._has_numbers(row)):
            return
        is_labelled = bool(label.statistic)
        matches = (
            match_statistics(
                self.view.numbers, row, overall.match.reference, [name], is_labelled=is_labelled
            )
            for name in STATISTICS
        )
        match = next((match for match in matches if match and match.column_count), None)
        self.findings[row] = Finding(row, bool(match), column, match)

    def _add_finding(self, finding: Finding) -> None:
        if finding.is_certain or finding.row not in self.findings:
            self.findings[finding.row] = finding
        self.is_candidate[finding.row] |= finding.is_certain
        self.is_likely[finding.row] |= finding.is_certain

    def _has_numbers(self, row: int) -> bool:
        return not all(np.isnan(values[row]) for values in self.view.numbers.values())

    def _list_observations(self, row: int) -> Indices:
        rows = np.flatnonzero(~self.is_candidate[:MAX_SEARCHED_ROWS])
        return rows[rows != row]

    def _list_end_rows(self, candidate: int = -1) -> list[int]:
        """Return the candidates, and `candidate`, that no observation separates from an end."""
        rows = []
        for indices in (range(self.view.row_count), reversed(range(self.view.row_count))):
            for row in indices:
                if not self.is_candidate[row] and row != candidate:
                    break
                rows.append(row)
        return rows

    def _is_atypical(self, row: int, column: str) -> bool:
        observations = self._list_observations(row)
        return self.view.is_misplaced(row, column) or self.view.has_unusual_blank(row, observations)

    def _is_upper_limit(self, row: int, observations: Indices) -> bool:
        """Return whether `row` has round numbers that nearly no observation exceeds."""
        columns = [values for values in self.view.numbers.values() if not np.isnan(values[row])]
        return bool(columns and len(observations)) and all(
            (values[row] % 5 == 0 or values[row] in range(25))
            and (values[observations] > values[row]).mean() <= 0.1
            for values in columns
        )

    def _match(self, row: int, label: Label, references: Iterator[Indices]) -> Match | None:
        """Return the best match of `row`. Of equal matches, the largest reference wins."""
        statistics = ["sum", "mean"] if label.statistic in ("sum", "") else [label.statistic]
        if statistics[0] not in STATISTICS:
            return None
        distinct = {rows.tobytes(): rows for rows in references if len(rows) > 1}
        alternatives = [statistics]
        if label.strength == "blank" and row in self._list_end_rows():
            alternatives += [[name] for name in ("median", "maximum", "minimum")]
        is_labelled = bool(label.statistic)
        matches = [
            match_statistics(self.view.numbers, row, rows, names, is_labelled=is_labelled)
            for names in alternatives
            for rows in distinct.values()
        ]
        # Being close to the mean of a few neighbours is a coincidence, unless blocks repeat.
        min_size = max(map(len, distinct.values()), default=0) / 2
        return max(
            (m for m in matches if m and (m.column_count or len(m.reference) >= min_size)),
            key=lambda match: (match.column_count, len(match.reference)),
            default=None,
        )

    def _iterate_references(self, row: int) -> Iterator[Indices]:
        """Yield each set of rows that `row` could summarize."""
        is_summary = np.zeros_like(self.is_candidate)
        is_summary[[r for r, finding in self.findings.items() if finding.is_certain]] = True
        # An earlier candidate that proved to be an observation counts, and so may a later one.
        is_unsettled = is_summary | (self.is_candidate & (np.arange(len(is_summary)) > row))
        is_at_end = is_summary.copy()
        is_at_end[self._list_end_rows()] = True
        masks = [is_unsettled, self.is_candidate, self.is_likely, is_at_end, is_summary]
        for mask in masks[: 1 if len(is_summary) > MAX_SEARCHED_ROWS else None]:
            rows = np.flatnonzero(~mask)
            yield rows[rows != row]
        yield from self._iterate_blocks(row, masks[:3])

    def _iterate_blocks(self, row: int, masks: list[NDArray[np.bool_]]) -> Iterator[Indices]:
        """Yield the runs of unmasked rows above and below `row`, and the rows with its keys."""
        view = self.view
        if view.row_count > MAX_SEARCHED_ROWS:
            masks = masks[-1:]
        for mask in masks:
            for step in (-1, 1):
                end = min(max(row + step * MAX_SEARCHED_ROWS, -1), view.row_count)
                rows = np.arange(row + step, end, step)
                rows = rows[np.argmin(mask[rows]) :] if len(rows) else rows
                yield np.sort(rows[: np.argmax(np.append(mask[rows], True))])
        if view.row_count > MAX_SEARCHED_ROWS:
            return
        has_keys = ~masks[0]
        for name, values in [*view.texts.items(), *view.numbers.items()]:
            if name in view.texts or is_year_name(name):
                array = np.asarray(values)
                is_equal = has_keys & (array == array[row])
                has_keys = is_equal if is_equal.any() else has_keys
        has_keys[row] = False
        yield np.flatnonzero(has_keys)


def _is_exact(finding: Finding) -> bool:
    return bool(finding.match and finding.match.column_count)
