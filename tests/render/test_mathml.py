import pytest

from lecturekit.render.mathml import adjust_mathml

LOG = '<mrow><mi mathvariant="normal">log</mi><mo>\u2061</mo></mrow>'


@pytest.mark.parametrize(
    ("inside", "spaces"),
    [(f"<mn>9</mn>{LOG}<mi>p</mi>", 2), (f"<mo>+</mo>{LOG}<mo>(</mo><mi>p</mi><mo>)</mo>", 0)],
)
def test_function_is_set_off_from_its_neighbours(inside, spaces):
    assert adjust_mathml(f"<math><mrow>{inside}</mrow></math>").count("<mspace") == spaces


def test_punctuation_stays_with_its_maths_and_text_is_kept():
    maths = "<math><mtext>a &lt;b&gt; &amp; c</mtext></math>"
    assert (
        adjust_mathml(f"<p>{maths}, so</p>") == f'<p><span class="lk-whole">{maths},</span> so</p>'
    )
