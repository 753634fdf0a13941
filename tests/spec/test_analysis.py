import pytest
from courses import TemporaryCourse

from lecturekit.errors import UserError
from lecturekit.spec.analysis import load_analysis
from lecturekit.spec.library import Course
from lecturekit.spec.steps import substitute_roles


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    course = TemporaryCourse(tmp_path)
    course.write("analyses/marks.yml", course.read("analyses/marks.yml") + "remarks: {a: Old.}\n")
    return course


def load_spec(course, text, name="child"):
    course.write(f"analyses/{name}.yml", text)
    return load_analysis(Course.load(course.root), name)


def get_error(course, text):
    with pytest.raises(UserError) as caught:
        load_spec(course, text)
    return str(caught.value)


def test_mappings_merge_lists_replace_and_null_deletes(course):
    load_spec(course, "extends: marks\nsteps: {interval: {methods: [se, basic]}}", "middle")
    child = load_spec(course, "extends: middle\nsteps: {look: null, interval: {methods: [bca]}}")
    assert list(child.steps) == ["fit", "interval"]
    assert child.steps["interval"].options == {"model": "fit", "reps": "100", "methods": ["bca"]}


def test_new_data_drops_old_roles_and_remarks(course):
    slot = load_spec(
        course, "extends: marks\ndataset: faithful\nvariables: {response: waiting}"
    ).slots
    assert (slot["data"].roles, slot["data"].remarks) == ({"response": "waiting"}, {})


@pytest.mark.parametrize("dataset", ["marks", "{row: pupil}"])
def test_same_data_keeps_roles_and_remarks(course, dataset):
    slot = load_spec(course, f"extends: marks\ndataset: {dataset}").slots["data"]
    assert slot.remarks == {"a": "Old."}
    assert slot.dataset.path == course.root / "data/marks.csv"


def test_one_slot_is_swapped_alone(course):
    two = "extends: marks\ndatasets:\n  pair: {dataset: mpg, variables: {x: cty, y: hwy}}"
    load_spec(course, two, "two")
    slots = load_spec(
        course, "extends: two\ndatasets: {pair: {dataset: ames, variables: {x: a}}}"
    ).slots
    assert (slots["pair"].dataset.name, slots["pair"].roles) == ("ames", {"x": "a"})
    assert slots["data"].roles["response"] == "mark"


def test_step_works_on_data_of_its_model(course):
    steps = load_spec(course, "extends: marks\nsteps: {fit: {dataset: faithful}}").steps
    assert [step.slot for step in steps.values()] == ["data", "faithful", "faithful"]


def test_role_is_token_and_list_is_spliced(course):
    spec = "steps: {s: {kind: summary, columns: [$many, z], title: $many things, where: $many}}"
    options = substitute_roles(load_spec(course, spec).steps["s"], {"many": ["x", "y"]})
    assert options == {"columns": ["x", "y", "z"], "title": "$many things", "where": "$many"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("extends: marks\ntitel: A", ["child.yml:2", '"titel"', 'Did you mean "title"?']),
        ("extends: makrs", ["child.yml:1", 'Did you mean "marks"?']),
        ("extends: marks\ndataset: faithfull", ["child.yml:2", 'Did you mean "faithful"?']),
        ("extends: marks\nreport: mark", ["child.yml:2", 'Did you mean "marks"?']),
        ("extends: marks\nseed: soon", ["child.yml:2", 'whole number, but found "soon"']),
        ("extends: marks\nsteps:\n  interval:\n    model: fitt", ["child.yml:4", 'mean "fit"?']),
        ("extends: marks\nsteps: {fit: {model: interval}}", ["use each other", "fit → interval"]),
        ("extends: child", ["extend each other: child → child"]),
        ("steps: {../up: {kind: overview}}", ['"../up" cannot be a step id']),
        ("steps: {roles: {kind: overview}}", ["already means something"]),
        ("steps: {a: {knid: overview}}", ["needs a `kind`, but has knid"]),
        ("title: Nothing", ['"steps" is required']),
    ],
)
def test_errors_name_line_and_nearest_name(course, text, said):
    message = get_error(course, text)
    assert all(part in message for part in said), message


def test_cycle_of_extends_is_named(course):
    course.write("analyses/other.yml", "extends: child")
    assert "child → other → child" in get_error(course, "extends: other")


def test_course_may_extend_shipped_lecture_of_same_name(course):
    analysis = load_spec(course, "extends: slr-inference\nseed: 5", "slr-inference")
    assert (analysis.seed, analysis.slots["data"].dataset.name) == (5, "duke_forest")
