"""The shipped assessments: each key is recomputed from the variant's own data files."""

import io
import json
import math
import re
from collections import defaultdict
from decimal import Decimal

import pandas as pd
import pytest
import statsmodels.api as sm
from data_family import make_family_member
from document_fixtures import get_quarto
from scipy import stats
from statsmodels.stats.proportion import proportions_ztest

from lecturekit.assessment.content import build_blocks
from lecturekit.assessment.variants import VariantGenerator
from lecturekit.documents.editions import Audience
from lecturekit.errors import UserError
from lecturekit.pandoc.tree import extract_text, walk_nodes
from lecturekit.results.questions import ChoiceQuestion, NumberQuestion
from lecturekit.spec.analysis import load_analysis
from lecturekit.spec.directories import SHIPPED
from lecturekit.spec.library import Course

SWAPPED_ROLES = {
    "homework-slope": {"response": "y", "predictor": "x"},
    "quiz-mean": {"measure": "y"},
    "exam-inference": {"measure": "y", "group": "g"},
}
MEMBERS = ["no_effect", "negative", "ties", "missing", "census", "odd_units"]


def read_frame(variant, name="data.csv"):
    return pd.read_csv(io.BytesIO(variant.data_files[name]))


def get_column(variant, role):
    return variant.lecture.results.slots["data"].roles[role].name


def extract_handout_text(variant, edition="student"):
    blocks = build_blocks(variant, Audience("html", edition), str)
    markup = [node.text for node in walk_nodes(blocks) if node.tag == "RawBlock"]
    return " ".join([*(extract_text([block]) for block in blocks), *markup])


def compute_homework_answers(variant):
    response, predictor = get_column(variant, "response"), get_column(variant, "predictor")
    frame = read_frame(variant)[[response, predictor]].dropna()
    fit = sm.OLS(frame[response], sm.add_constant(frame[predictor])).fit()
    low, high = fit.conf_int().loc[predictor]
    answers = {"slope": fit.params[predictor], "interval.1": low, "interval.2": high}
    answers["decision"] = "Reject it" if fit.pvalues[predictor] < 0.05 else "Do not reject it"
    answers |= {"explained": 100 * fit.rsquared, "spread": math.sqrt(fit.scale)}
    if match := re.search(r"predict when \D+([\d,]+(\.\d+)?)", extract_handout_text(variant)):
        answers["prediction"] = fit.predict([1, float(match[1].replace(",", ""))])[0]
    return answers


def compute_quiz_answers(variant):
    values = read_frame(variant)[get_column(variant, "measure")].dropna()
    critical = stats.t.ppf(0.975, len(values) - 1)
    upper_limit = values.mean() + round(critical, 3) * values.sem()
    return {"standard-error": values.sem(), "critical-value": critical, "upper-limit": upper_limit}


def compute_exam_answers(variant):
    groups = read_frame(variant).groupby(get_column(variant, "group"))
    first, second = (rows[get_column(variant, "measure")].dropna() for _, rows in groups)
    germinated = read_frame(variant, "data-seeds.csv")["germinated"] == "yes"
    z, p_value = proportions_ztest(germinated.sum(), len(germinated), 0.8, prop_var=0.8)
    return {
        "standard-error": math.hypot(first.sem(), second.sem()),
        "t-statistic": stats.ttest_ind(second, first, equal_var=False).statistic,
        "z-statistic": z,
        "claim-decision": "There is evidence" if p_value < 0.05 else "There is not enough",
    }


ANSWER_FUNCTIONS = {
    "homework-slope": compute_homework_answers,
    "quiz-mean": compute_quiz_answers,
    "exam-inference": compute_exam_answers,
}


def assert_variant_is_sound(name, variant):
    answers = ANSWER_FUNCTIONS[name](variant)
    for entry in variant.key:
        if isinstance(question := entry.question, NumberQuestion):
            assert question.answer == pytest.approx(answers[entry.id], rel=1e-8, abs=1e-12)
            assert question.mark_response(Decimal(float(answers[entry.id]))).credit == 1
        elif isinstance(question, ChoiceQuestion) and entry.id.endswith("decision"):
            [index] = question.correct_indices
            assert question.choices[index].text.startswith(answers[entry.id])
    assert not re.search(r"\b(undefined|None|nan)\b", extract_handout_text(variant, "instructor"))


def make_swapped_generator(directory, name, member_name, **changes):
    member = make_family_member(member_name)
    member.frame.to_csv(directory / "data.csv", index=False)
    spec = {"extends": name, "dataset": member.config, "variables": SWAPPED_ROLES[name]} | changes
    (directory / "swapped.yml").write_text(json.dumps(spec))
    analysis = load_analysis(Course.load(directory), directory / "swapped.yml")
    return VariantGenerator(analysis, get_quarto().pandoc)


@pytest.mark.parametrize("name", SWAPPED_ROLES)
def test_shipped_keys_match_statsmodels(name):
    analysis = load_analysis(Course.load(SHIPPED), name)
    generator = VariantGenerator(analysis, get_quarto().pandoc)
    is_printed = defaultdict(list)
    for number in range(1, analysis.variants.config.count + 1):
        variant = generator.draw_variant(str(number))
        assert_variant_is_sound(name, variant)
        numbers = re.findall(r"\d+(?:\.\d+)?", extract_handout_text(variant).replace(",", ""))
        for entry in variant.key:
            if isinstance(question := entry.question, NumberQuestion):
                errors = (abs(Decimal(each) - abs(question.key)) for each in numbers)
                is_printed[entry.id].append(min(errors) <= question.tolerance)
    # A handout may print a key's value by coincidence, but not in most variants.
    assert not [name for name, flags in is_printed.items() if sum(flags) > len(flags) / 2]


@pytest.mark.slow
@pytest.mark.parametrize("member_name", MEMBERS)
@pytest.mark.parametrize("name", SWAPPED_ROLES)
def test_swapped_keys_match_statsmodels(tmp_path, name, member_name):
    generator = make_swapped_generator(tmp_path, name, member_name)
    for variant_id in "123":
        assert_variant_is_sound(name, generator.draw_variant(variant_id))


@pytest.mark.slow
def test_homework_rejects_categorical_predictor(tmp_path, monkeypatch):
    monkeypatch.setattr("lecturekit.assessment.variants.MAX_DRAW_COUNT", 2)
    roles = {"response": "y", "predictor": "g"}
    with pytest.raises(UserError, match="must be numbers"):
        make_swapped_generator(tmp_path, "homework-slope", "linear", variables=roles).draw_variant(
            "1"
        )


def test_shipped_assessments_are_not_published():
    assert not set(SWAPPED_ROLES) & set(Course.load(SHIPPED).list_published())
