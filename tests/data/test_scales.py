"""The levels, scores, reference and success level of categorical columns."""

import pandas as pd
import pyreadstat
import pytest

from lecturekit.errors import UserError

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
SEVEN_POINTS = [*AGREEMENT[:2], "Somewhat disagree", "Neutral", "Somewhat agree", *AGREEMENT[3:]]
FORCED_CHOICE = [level for level in AGREEMENT if level != "Neutral"]


@pytest.fixture
def read_items(read):
    def read_ordinals(**items):
        row_count = max(map(len, items.values()))
        cells = [[name, *each, *[""] * (row_count - len(each))] for name, each in items.items()]
        text = "".join(f"{','.join(row)},w\n" for row in zip(*cells, strict=True))
        config = ", ".join(f"{name}: {{type: ordinal}}" for name in items)
        return read(text.replace(",w", ",k", 1), f"columns: {{{config}}}")

    return read_ordinals


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (AGREEMENT[2:], AGREEMENT),
        (["Neutral", "Somewhat agree", "Agree", "Strongly agree"], SEVEN_POINTS),
        (["rarely", "often", "always"], ["never", "rarely", "sometimes", "often", "always"]),
        (
            ["Neutral", "Somewhat Satisfied", "Very Satisfied"],
            [
                *("Very Dissatisfied", "Somewhat Dissatisfied", "Neutral"),
                *("Somewhat Satisfied", "Very Satisfied"),
            ],
        ),
        (["1", "2", "5"], ["1", "2", "3", "4", "5"]),
        (
            ["Slightly useful", "Moderately useful", "Very useful", "Extremely useful"],
            [
                f"{each} useful"
                for each in ("Not at all", "Slightly", "Moderately", "Very", "Extremely")
            ],
        ),
        (["Freshman", "Senior"], ["Freshman", "Sophomore", "Junior", "Senior"]),
    ],
)
def test_scale_is_completed(read_items, answers, expected):
    dataset = read_items(x=answers)
    assert dataset["x"].scores == {level: score for score, level in enumerate(expected, 1)}
    assert list(dataset.frame["x"].cat.categories) == expected
    assert dataset.frame["x"].tolist() == answers
    assert not dataset["x"].possible_scales


@pytest.mark.parametrize(
    ("answers", "sizes"),
    [
        (FORCED_CHOICE, {4, 5}),
        (FORCED_CHOICE * 30, {4, 5}),
        (["Neutral", "Somewhat agree", "Agree"], {5, 7}),
        (["Never", "Rarely", "Sometimes", "Often"], {4, 5}),
        (["2", "3", "4", "5"], {4, 5}),
    ],
)
def test_ambiguous_scale_lists_alternatives(read_items, answers, sizes):
    assert {len(scale) for scale in read_items(x=answers)["x"].possible_scales} == sizes


def test_other_occasion_settles_scale(read_items):
    dataset = read_items(mood_pre=FORCED_CHOICE, mood_post=AGREEMENT[2:], other=FORCED_CHOICE)
    assert list(dataset["mood_pre"].levels) == list(dataset["mood_post"].levels) == AGREEMENT
    assert list(dataset["other"].levels) == FORCED_CHOICE
    assert dataset["other"].possible_scales


def test_longer_scale_in_file_makes_item_ambiguous(read_items):
    dataset = read_items(full=AGREEMENT, partial=AGREEMENT[2:], long=SEVEN_POINTS)
    assert not dataset["full"].possible_scales
    assert {len(scale) for scale in dataset["partial"].possible_scales} == {5, 7}


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("{type: ordinal, levels: {0: none, 1: some, 3: all}}", [0, 1, 3]),
        ("{type: ordinal, levels: [3, 1, 0]}", [1, 2, 3]),
        ("{type: ordinal, levels: {0: none, 1: some, 3: some}}", [1, 2]),
        ("{levels: [0, 1, 3], scores: [0, 2.5, 10]}", [0, 2.5, 10]),
    ],
)
def test_scores_follow_config(read, config, expected):
    variable = read("x,n\n0,1\n1,2\n3,4\n", f"columns: {{x: {config}}}")["x"]
    assert list(variable.scores.values()) == expected


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("{success: c}", 'no level of "x" called "c"'),
        ("{levels: [a, b], scores: [1, 2, 3]}", "2 levels .* but 3 `scores`"),
        ("{levels: [a, b], scores: [2, 1]}", "must increase"),
        ("{type: ordinal, levels: [a, b], reference: b}", "lowest level"),
    ],
)
def test_invalid_meaning_is_rejected(read, config, message):
    with pytest.raises(UserError, match=message):
        read("x,n\na,1\nb,2\n", f"columns: {{x: {config}}}")["x"]


def test_labelled_codes_give_scores_and_success(read, tmp_path):
    frame = pd.DataFrame({"pain": [0.0, 2.0, 4.0], "smokes": [1.0, 2.0, 2.0]})
    labels = {"pain": {0: "Nil", 1: "Slight", 2: "Bad", 4: "Worst"}, "smokes": {1: "Yes", 2: "No"}}
    pyreadstat.write_sav(
        frame,
        tmp_path / "d.sav",
        variable_value_labels=labels,
        variable_measure={"pain": "ordinal"},
    )
    dataset = read(config="derive: {points: as.numeric(pain)}", name="d.sav")
    assert dataset["pain"].scores == {"Nil": 0, "Slight": 1, "Bad": 2, "Worst": 4}
    assert dataset.frame["points"].tolist() == [0, 2, 4]
    assert (dataset["smokes"].reference, dataset["smokes"].success) == ("Yes", "Yes")


def test_several_large_items_without_neutral_are_forced_choice(read_items):
    dataset = read_items(**dict.fromkeys("abc", FORCED_CHOICE * 30))
    assert (list(dataset["a"].levels), dataset["a"].possible_scales) == (FORCED_CHOICE, ())


def test_trailing_codes_give_order_and_scores(read_items):
    scores = read_items(x=["Agree (4)", "Disagree (2)", "Strongly disagree (1)", "Wholly (5)"])
    assert list(scores["x"].scores.values()) == [1, 2, 3, 4, 5]


def test_scale_with_worded_ends_is_ordinal(read, tmp_path):
    labels = {code: str(code) for code in range(11)} | {0: "None", 10: "Total", 88: "Don't know"}
    frame = pd.DataFrame({"trust": [0.0, 3, 7, 10, 88]})
    pyreadstat.write_sav(frame, tmp_path / "d.sav", variable_value_labels={"trust": labels})
    dataset = read(config="derive: {points: as.numeric(trust)}", name="d.sav")
    assert (dataset["trust"].type, dataset.frame["points"].mean()) == ("ordinal", 5)


def test_correct_is_success_beside_wrong(read):
    assert read("x,n\nCorrect,1\nWrong,2\n")["x"].success == "Correct"


@pytest.mark.parametrize("template", ["{} stars", "{}/5", "{}) Agree", "({}) Agree", "{} Agree"])
def test_worded_ratings_keep_their_numbers(read_items, template):
    levels = [template.format(number) for number in range(2, 6)]
    assert read_items(x=levels)["x"].scores == dict(zip(levels, range(2, 6), strict=True))
