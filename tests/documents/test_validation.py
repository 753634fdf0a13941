"""Markup that would leak or lose text stops the build at its line, and valid markup does not."""

import re

import pytest
from document_fixtures import compose_text, list_errors, parse_text, write_file, write_markdown

# A valid use of each word comes first, so that the line must be found and not guessed.
PREFIX = "Valid [1]{.answer}, `\\foo`, `r` and $x$.\n\n::: {.answer}\nYes.\n:::\n\n"
FIRST_LINE = 7


@pytest.mark.parametrize(
    ("typed", "offset", "words"),
    [
        ("$b = [5]{.answer}$", 0, "as maths"),
        ("$$\nb = 5\n$$ {.answer}", 2, "as plain text"),
        ("Why?\n::: {.answer}\n5\n:::", 1, "as plain text"),
        ("Why?\n## Key {.answer}", 1, "as plain text"),
        ("It is [5] {.answer}.", 0, "as plain text"),
        ("It is [5]{.answer and more.", 0, "as plain text"),
        ("It is [5]{answer}.", 0, "as plain text"),
        ("It is [5](.answer).", 0, "address"),
        ("It is [in (60, 70]]{.answer}.", 0, "as plain text"),
        ("It is [one\n\nand two]{.notes}.", 2, "as plain text"),
        ("Wow![5]{.answer}", 0, "as plain text"),
        ("It is d[1][5]{.answer}.", 0, "as plain text"),
        ("What`s [5]{.answer} and what`s this?", 0, "as code"),
        ("Text.\n\n    ::: {.answer}\n    5\n    :::", 2, "as code"),
        ("```python\nslope = [5]{.answer}\n```", 1, "as code"),
        ("```\nx\n\n::: {.answer}\n5\n:::\n\n```python\ny\n```", 0, "never closed"),
        ("```\nx\n\n<!-- 5 -->\n\n```python\ny\n```", 0, "never closed"),
        ('<p class="answer">5</p>', 0, "raw HTML"),
        ('<aside class="notes">5</aside>', 0, "raw HTML"),
        ("<p hidden>5</p>", 0, "source of the students' pages"),
        ("<answer>5</answer>", 0, "source of the students' pages"),
        ('![A](lecture.qmd){fig-alt="It is [5]{.answer}"}', 0, "would hide nothing"),
        ("::: {.callout-tip.answer}\n5\n:::", 0, 'Did you mean ".answer"'),
        ("::: {.answer, .wide}\n5\n:::", 0, "as plain text"),
        ("::: Answer\n5\n:::", 0, 'Did you mean ".answer"'),
        ("::: {.speaker-notes}\n5\n:::", 0, 'Did you mean ".notes"'),
        ("::: {.content-hiden}\n5\n:::", 0, 'Did you mean ".content-hidden"'),
        ("::: [.answer]\n5\n:::", 0, 'Did you mean ".answer"'),
        ("::: {.instructor}\n5\n:::", 0, 'Did you mean ".notes"'),
        ('## Slide {notes="5"}', 0, 'Did you mean "data-notes"'),
        ('::: {.content-visible profile="instructor"}\n5\n:::', 0, "not a condition"),
        ('::: {.content-visible when-profile=""}\n5\n:::', 0, "not a condition"),
        ("It is [5]{,answer}.", 0, "as plain text"),
        ("It is [5][.answer].", 0, "as plain text"),
        ("It is 5.\n{: .answer}", 1, "as plain text"),
        ('<p id="sol-a">5</p>', 0, "source of the students' pages"),
        ('<section data-visibility="hidden">5</section>', 0, "source of the students' pages"),
        ("<!— 5 —>", 0, "comment as text"),
        ("<! -- 5 -->", 0, "comment as text"),
        ("<-- 5 -->", 0, "comment as text"),
        ("Text\n{# 5 #}", 1, "comment as text"),
        ("Text\n[//]: # (5)", 1, "comment as text"),
        ("It is [5]{.anwser}.", 0, 'Did you mean ".answer"'),
        ("It is [5]{#answer}.", 0, "would hide nothing"),
        ("::: {#sol}\n5\n:::", 0, "would hide nothing"),
        ("It is [5]{visibility: hidden}.", 0, "as plain text"),
        ("## Spare {visibility: hidden}", 0, "as plain text"),
        ("::: {#solution-1}\n5\n:::", 0, "would hide nothing"),
        ("::: {when_profile=instructor}\n5\n:::", 0, 'Did you mean "when-profile"'),
        ("Bin?\nIt is [the bin [60, 70)]{.answer}.", 1, "unmatched ["),
        ("[the *bin [60*, [70]{.notes} or (1, 2)", 0, "unmatched ["),
        ("[the bin [60, 70)]{.answer} or (70, 80].", 0, "unmatched ["),
        ("- ::: {.answer}\n  5\n- 6", 0, "never closed"),
        ("::: {.answer}\n5\n:::\n6\n\n:::", 5, "none is open"),
        ("Text <!-- reword ->\n\nMore. <!-- fine -->", 0, "never closed"),
        ("<< 'Text <!-- reword' | markdown >>", 0, "never closed"),
        ("What`s <!-- 5 --> and what`s this?", 0, "stray backtick"),
        ("A[^1].\n\n[^1]: Public.\n\n::: {.answer}\nB[^1].\n\n[^1]: 5\n:::", 7, "defined twice"),
        ("A[^1].\n\n::: {.answer}\n[^1]: 5\n:::", 3, "defined in a private block"),
        ("```python\nx", 0, "never closed"),
        ("Text\nin C:\\foo here.", 1, "LaTeX command"),
        ("\\begin{solution}\n5\n\\end{solution}", 0, "\\begin{solution}"),
        ("Text\nwith $\\foo{1}$.", 1, "cannot be typeset"),
        ("::: {.answer}\n$$\n\\frac{1}{\n$$\n:::", 2, "cannot be typeset"),
        ("Text\nwith $p = 5% + 1$.", 1, "starts a comment"),
        ("It is `r mean(x)`.", 0, "is not run"),
        ("It is `{python} x`.", 0, "is not run"),
        ("In {{< var room >}}.", 0, "will not run"),
        ("A {{< meta absent >}}.", 0, "will not run"),
        ("A {{< fa thumbs-up >}}.", 0, "will not run"),
        ("See {{< include _a.qmd >}} here.", 0, "line of its own"),
        ("| a | b |\n|---|---|\n| 1 | 2 |\n| P(A|B) | lost |", 3, "more cells"),
        ("---\nHint: try this\n---", 1, "as metadata"),
        ('<script src="https://example.org/a.js"></script>', 0, "work offline"),
        ('[x]{style="background: url(https://example.org/a.png)"}', 0, "work offline"),
        ('<img alt="x" srcset="https://example.org/a.png 2x">', 0, "work offline"),
        ('<svg><image href="https://example.org/a.png"/></svg>', 0, "work offline"),
        ('```{=typst}\n#import "@preview/cetz:0.3.0"\n```', 1, "work offline"),
        ("## A {#sec-a}\n\n## B {#sec-a}", 2, "used twice"),
    ],
)
def test_fault_is_reported_at_its_line(tmp_path, typed, offset, words):
    errors = list_errors(tmp_path, PREFIX + typed)
    lines = [error.location.line for error in errors if words in str(error)]
    assert lines[:1] == [FIRST_LINE + offset], errors


def test_fault_in_include_inside_loop_has_its_own_line(tmp_path):
    write_file(
        tmp_path, "_part.qmd", "<% for i in range(3) %>\nRow << i >>.\n\n<% endfor %>\n$\\foo$"
    )
    [error] = list_errors(tmp_path, "<!-- One\ntwo -->\n{{< include _part.qmd >}}")
    assert str(error.location).endswith("_part.qmd:5")


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("description: It is [5]{.answer}", "cannot restrict"),
        ("csl: https://example.org/apa.csl", "work offline"),
        ("css: remote.css", "work offline"),
        ("header-includes: <script src='https://example.org/a.js'></script>", "work offline"),
    ],
)
def test_fault_in_front_matter_is_reported(tmp_path, setting, words):
    write_file(tmp_path, "remote.css", "\n@import url(https://example.org/font.css);")
    [error] = list_errors(tmp_path, f"---\n{setting}\n---\n\nText.")
    assert words in str(error)
    assert error.location.line == 2


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("It does \\textbf{not} imply \\emph{<< fit.n >>}.", "It does **not** imply *1,098*."),
        ("\\noindent One\\ldots two.", "One... two."),
        ("\\newcommand{\\se}{\\sigma}\n\n$\\se$", "$\\sigma$"),
        ("- From 1901 to\n  << 2000 | string >>. Beyond.", "- From 1901 to 2000. Beyond."),
        ("- From 1901 to\n  2000. Beyond.", "- From 1901 to 2000. Beyond."),
        ("1936. The poll failed.", "1936\\. The poll failed."),
        ("## The outcomes {-1, 1}", "# The outcomes {-1, 1}"),
        ("Write <your name> if a<b and c>d.", "Write \\<your name\\> if a\\<b and c\\>d."),
        ("Use `[5]{.answer}` or `<!-- x -->`.", "Use `[5]{.answer}` or `<!-- x -->`."),
        ("```markdown\n::: {.answer}\n<!-- x -->\n:::\n```", "::: {.answer}\n<!-- x -->\n:::"),
        ("```\n[5]{.answer}\n```", "[5]{.answer}"),
        ("Type \\{.answer} or \\<!-\\- this.", "Type {.answer} or \\<!-- this."),
        ("Call stats:::f on $x_{notes}$ and $\\text{answer}$.", "$x_{notes}$ and $\\text{answer}$"),
        ('<div class="note">Text.</div>', "::: note\nText."),
        ("## Answer {#answer}\n\n## Sol y sombra\n\nKept.", "Kept."),
        ("In \\[60, 70) are [5]{.answer} rows.", "In \\[60, 70) are rows."),
        ("In [60, 70) are [five]{.handout-only} rows.", "are five rows."),
        ("So `r = 0.5` and `r mean(x)`{.r}.", "So `r = 0.5` and `r mean(x)`{.r}."),
        ("Text.\n\n    @cache\n    def f(): ...", "@cache"),
        ("```{r fit}\n#| eval: false\nlm(y ~ x)\n```", "``` r\nlm(y ~ x)\n```"),
        pytest.param("[0, 10), " * 60 + "@eq-a\n\n$$x$$ {#eq-a}", "10), \\[0, 10)", id="intervals"),
        ("In [60, 70) or \\[70, 80)]{.handout-only} and $[0, 1)$.", "In 60, 70) or"),
        ("In $[0, 1)$ and `[1, 2)`.", "In $[0, 1)$ and `[1, 2)`."),
        ("$$x \\label{a} \\tag{7}$$", "\\qquad\\text{(7)}"),
        ("${\\rm SE} \\textcolor{red}{x}$", "${\\mathrm{ SE}} \\color{red}{x}$"),
        ("Press {{< kbd Ctrl-C >}}.", "Press `Ctrl-C`"),
        ("---\nauthor:\n  - name: Ann\n---\n\nBy {{< meta author.1.name >}}.", "By Ann."),
        ("---\ndescription: See index.html\n---\n\nText.", "See index.html"),
        ("Text[note]{.aside}", "(note)]{.lk-small}"),
        ("See [the key](#key).\n\n## Key {.answer}", "See the key."),
        (
            "So x<sup>2</sup> is <b>bold <i>too</i></b>.<br>Next",
            "So x^2^ is **bold *too***.\\\nNext",
        ),
        ('See <a href="https://example.org">this</a>.', "[this](https://example.org)"),
        ('<iframe src="https://example.org"></iframe>', "<https://example.org>"),
        (
            "<table><tr><th>a</th><th>b</th></tr><tr><td>*c*</td><td>$d$</td></tr></table>",
            "| *c* | $d$ |",
        ),
        ("<ul><li>a<ol><li>b</li></ol></li><li>c</li></ul>", "1. b"),
        ("So X <-- Z --> Y.", "Y."),
        ("```{r}\n#| lst-label: lst-a\n#| lst-cap: The fit\nx\n```\n\n@lst-a", 'lst-cap="The fit"'),
        ("```{dot}\n//| label: fig-a\ndigraph {}\n```\n\nSee @fig-a.", "See @fig-a."),
        ("```{{r}}\n#| include: false\n```", "#| include: false"),
        ("{{< include _part.qmd >}} <!-- week\n2 -->\n## Next", "Part.\n\n# Next"),
        ("In {{< var room.name >}}, {{< meta title >}}.", "In Hall 12, Inference for a slope."),
        ("Type {{{< var x >}}}.", "Type {{\\< var x \\>}}."),
        ("::: {#exr-q<< 1 >>}\nWhy?\n:::\n\nSee @exr-q<< 1 >>.", "See Exercise 1."),
        ("<% macro m() %>one << fit.n >><% endmacro %><< m() | capitalise >>", "One 1,098"),
        ("$$\\begin{aligned}a &= 1 & b\\end{aligned}$$", "&\\qquad b"),
        ("````\n```python\n[5]{.answer}\n```\n````", "[5]{.answer}"),
        ("A[^1].\n\n[^1]: B.\n\n    <% if true %>`<!--`<% endif %>", "`<!--`"),
        ("| a | b |\n|---|---|\n| $|x|$ &amp; [y][z] | `p|q` |\n\n[z]: #a", "$|x|$"),
        (
            "+-------------+---+\n| << fit.n >> | b |\n+=============+===+\n| c           | d |\n"
            "+-------------+---+",
            "| 1,098 | b |",
        ),
    ],
)
def test_public_text_is_kept(tmp_path, typed, expected):
    write_file(tmp_path, "_part.qmd", "Part.\n")
    write_file(tmp_path, "_variables.yml", "room:\n  name: Hall 12\n")
    markdown = write_markdown(compose_text(tmp_path, typed, "pdf")).replace("…", "...")
    assert re.sub(" +", " ", expected) in re.sub(" +", " ", markdown)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("\n<!-- One --> two -->", "ends no comment"),
        ("\nSee [the file](lecture.qmd).", "is not published"),
        ("Text.\n## Heading", "not as a heading"),
        ("Text.\n\\(x^2\\)", "starts no maths"),
        ("\n```{r}\n#| echo: false\nx\n```", "shows nothing"),
        ("\n::: {.content-hidden when-profile=web}\nx\n:::", 'The profile "web"'),
    ],
)
def test_doubtful_markup_gives_warning_with_its_line(tmp_path, typed, words):
    [warning] = parse_text(tmp_path, typed).warnings
    assert "lecture.qmd:2: " in warning
    assert words in warning
