import pytest

from lecturekit.errors import UserError
from lecturekit.spec.yaml_file import MAX_BYTES, get_location, parse_yaml, read_yaml


def get_error_text(text):
    with pytest.raises(UserError) as caught:
        parse_yaml(text, "a.yml")
    return str(caught.value)


def test_scalars_are_not_converted():
    typed = ["yes", "NO", "on", "1e-3", "010", "12:30", "true", "null", "1.10"]
    assert parse_yaml(f"levels: [{', '.join(typed)}]", "a.yml") == {"levels": typed}


def test_null_is_none_only_when_unquoted():
    assert parse_yaml("a: null\nb:\nc: 'null'", "a.yml") == {"a": None, "b": None, "c": "null"}


def test_no_break_spaces_are_accepted_as_indentation():
    pasted = "a:\n  - b: 10 kg\n    c: [x]\n".replace(" ", "\xa0")
    assert parse_yaml(pasted, "a.yml") == {"a": [{"b": "10\xa0kg", "c": ["x"]}]}


def test_text_is_nfc_but_file_name_is_unchanged():
    raw = parse_yaml("column: cafe\u0301\nfile: cafe\u0301.csv", "a.yml")
    assert raw == {"column": "caf\xe9", "file": "cafe\u0301.csv"}


def test_location_has_line_number():
    raw = parse_yaml("a:\n  b: 1\n  c:\n    - x\n    - y\n", "a.yml")
    assert str(get_location(raw, "a", "c", 1)) == "a.yml:5"
    assert str(get_location(raw, "a", "absent")) == "a.yml:1"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a: 1\nb: 2\na: 3", 'a.yml:3\n  "a" is given twice'),
        ("title: Lecture #1", "title: 'Lecture #1'"),
        ("primary: #336699", "primary: '#336699'"),
        ('title: "$\\beta$"', "single quotes"),
        ('title: "$\\theta$"', "single quotes"),
        ("seed: 1\ntitle: Lecture 3: Regression", "a.yml:2"),
        ("a:\n\tb: 1", "Indent with spaces"),
        ("```yaml\na: 1\n```", "Remove the lines that start with ```"),
        ("- a\n- b", "`key: value` lines"),
        ("a: " + "[" * 5000 + "]" * 5000, "nested more than 30"),
        ("a: &a [*a]", "nested more than 30"),
    ],
    ids=lambda text: text[:20],
)
def test_error_names_cause(text, expected):
    assert expected in get_error_text(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("remarks:\n  context: Student #5 was absent", "context: 'Student #5 was absent'"),
        ("remarks:\n  context: Ann's quiz  #2", "context: 'Ann''s quiz #2'"),
        ("remarks:\n  context: We dropped\n    student #5 today", "'We dropped student #5 today'"),
        ("remarks:\n  context: We dropped student\n    #5 today", "'We dropped student #5 today'"),
        ("remarks:\n  context:\n    We dropped\n    #5 today", "'We dropped #5 today'"),
        ("remarks:\n  context: #5 was absent\n    on Monday", "context: '#5 was absent"),
        ("remarks:\n  context: Student #5 was\n    absent", "holds a colon or a #"),
        ("title: Posts tagged #rstats", "title: 'Posts tagged #rstats'"),
        ("title: Homework # 3", "title: 'Homework # 3'"),
        ("title: #1 predictor\nseed: 1", "title: '#1 predictor'"),
        ("label: # of children\ntype: number", "label: '# of children'"),
        ("label: sales by the # sold", "label: 'sales by the # sold'"),
        ("population: students in section #2", "population: 'students in section #2'"),
        ("levels:\n  1: Team #1\n  2: Team #2", "1: 'Team #1'"),
        ("labels:\n  - Group #1\n  - Group #2", "- 'Group #1'"),
        ("labels:\n  - #1 seed\n  - rest", "- '#1 seed'"),
        ("labels: [Group #1, Group #2]", "holds a colon or a #"),
        ("response: Quiz #2\r\nseed: 1", "response: 'Quiz #2'"),
        ("missing: #N/A", "missing: '#N/A'"),
    ],
)
def test_truncated_text_is_rejected(text, expected):
    assert expected in get_error_text(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("title: Slopes  # week 1", {"title": "Slopes"}),
        ("title: Slopes #todo", {"title": "Slopes"}),
        ("title: Slopes #change this later", {"title": "Slopes"}),
        ("caption: The fit is good. #too vague", {"caption": "The fit is good."}),
        ("title: Slopes # week 1", {"title": "Slopes"}),
        ("title: Slopes  # 3 weeks", {"title": "Slopes"}),
        ("title: Slopes\n#title: Lines\n#2 is next", {"title": "Slopes"}),
        ("title: Slopes\n  # reword this", {"title": "Slopes"}),
        ("title: 'Quiz #2' #3 is next", {"title": "Quiz #2"}),
        ("title: C# and F#", {"title": "C# and F#"}),
        ("title: >-\n  Student #5\n  #6 too", {"title": "Student #5 #6 too"}),
        ("reps: 1000 #5000", {"reps": "1000"}),
        ("column: age #years", {"column": "age"}),
        ("kind: regression #2", {"kind": "regression"}),
        ("formula: y ~ x #1st model", {"formula": "y ~ x"}),
        ("remarks: # optional\nseed: 1", {"remarks": None, "seed": "1"}),
        ("remarks:\n  #context: Old text\nseed: 1", {"remarks": None, "seed": "1"}),
        ("remarks: #2024\n  a: b", {"remarks": {"a": "b"}}),
    ],
)
def test_comment_is_ignored(text, expected):
    assert parse_yaml(text, "a.yml") == expected


def test_aliases_cannot_multiply_without_limit():
    lines = ["a0: &a0 [x, x, x, x, x, x, x, x]"]
    lines += [f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 8)}]" for i in range(1, 12)]
    assert "over 200,000 values" in get_error_text("\n".join(lines))


def test_size_limit(tmp_path):
    (tmp_path / "a.yml").write_text("#" * (MAX_BYTES + 1))
    with pytest.raises(UserError, match="the limit is 1,000,000"):
        read_yaml(tmp_path / "a.yml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_file_is_decoded(tmp_path, encoding):
    (tmp_path / "a.yml").write_bytes("title: Größe in £\r\nseed: 1\r\n".encode(encoding))
    assert read_yaml(tmp_path / "a.yml") == {"title": "Größe in £", "seed": "1"}
