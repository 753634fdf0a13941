from assessments import SPEC, read_key, write_assessment

DIRECTORY = "build/assessments/homework"
EXPORT = ("export", "homework", "--to", "moodle", "--jobs", "1")
TEMPLATE = "::: {#exr-q}\nWhat is it? << ask_number(fit.sigma, decimals=3) >>\n:::\n"


def test_export_keeps_contradicted_key(course):
    write_assessment(course, SPEC.replace("count: 4", "count: 1"), TEMPLATE)
    course.assert_success(*EXPORT)
    course.edit("analyses/homework.yml", "count: 1", "count: 2")
    course.edit("reports/homework.qmd", "What is it?", "What is sigma?")
    assert "warning" not in course.assert_success(*EXPORT)
    old_key = course.read(f"{DIRECTORY}/key.json")
    responses = "".join(f"{row['variant']},{row['answer']}\n" for row in read_key(course))
    course.write("responses.csv", f"variant,q\n{responses}")

    course.edit("analyses/homework.yml", "sample: 25", "sample: 30")
    assert "the key of 2 variants" in course.assert_success(*EXPORT)
    course.edit("analyses/homework.yml", "count: 2", "count: 1")
    assert 'the key of 1 variant, starting with "2"' in course.assert_success(*EXPORT)
    course.assert_success(*EXPORT)
    assert sorted(course.read_files(f"{DIRECTORY}/earlier-keys")) == ["1.json", "2.json"]
    path = f"{DIRECTORY}/earlier-keys/1.json"
    assert course.read(path) == old_key

    grade = ("grade", "homework", "responses.csv")
    assert f"--key {path}" in course.assert_success(*grade)
    assert "warning" not in course.assert_success(*grade, "--key", path)
    assert course.read("build/grades/homework/feedback.csv").count(",correct,") == 2
