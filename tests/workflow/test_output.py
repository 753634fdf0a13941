import csv
import io
import json

import lecturekit

DOCUMENTS = {"handout.html", "handout.pdf", "slides.html"}


def test_output_directory_layout(course):
    course.assert_success("build")
    assert set(course.read_files("build/site")) == {"index.html"} | {
        f"marks/{d}" for d in DOCUMENTS
    }
    results = course.read_files("build/results/marks")
    assert {"results.json", "tables/fit-coefficients.csv", "figures/fit-fit.svg"} <= set(results)
    assert str(course.root).encode() not in results["results.json"]
    stored = json.loads(results["results.json"], parse_constant=lambda name: 1 / 0)
    assert (stored["format"], stored["analysis"], stored["provenance"]["seed"]) == (1, "marks", 1)


def test_run_needs_no_quarto(course, quarto):
    quarto.unlink()
    course.assert_success("run")
    assert course.read_results()["steps"]["fit"]["values"]["n"] == 30


def test_failed_build_changes_nothing(course, quarto):
    course.assert_success("build")
    good = course.read_files()
    course.edit("data/marks.csv", "1,40,a", "1,99,a")
    quarto.with_suffix(".broken").touch()
    assert "out of ink" in course.assert_failure("build")
    assert course.read_files() == good


def test_another_format_stays_only_while_its_numbers_are_current(course):
    course.assert_success("build")
    course.assert_success("build", "--to", "html")
    assert set(course.read_files("build/site/marks")) == DOCUMENTS
    course.edit("data/marks.csv", "1,40,a", "1,99,a")
    course.assert_success("build", "--to", "html")
    assert set(course.read_files("build/site/marks")) == {"handout.html"}
    assert "handout.pdf" not in course.read("build/site/index.html")


def test_renamed_lecture_is_removed_and_foreign_files_are_kept(course):
    course.assert_success("build")
    course.write("build/site/CNAME", "mine")
    course.write("build/site/marks/notes.txt", "mine")
    (course.root / "analyses/marks.yml").rename(course.root / "analyses/grades.yml")
    course.assert_success("build", "grades")
    ours = {"index.html"} | {f"grades/{name}" for name in DOCUMENTS}
    assert set(course.read_files("build/site")) == ours | {"CNAME", "marks/notes.txt"}
    assert not (course.root / "build/results/marks").exists()


def test_only_listed_lectures_reach_site(course):
    course.write("analyses/later.yml", "extends: marks")
    course.assert_success("build")
    course.write("config/course.yml", "lectures: [marks]")
    assert "later" in course.assert_success("build")
    assert "lectures:" in course.assert_success("build", "later")
    assert set(course.read_files("build/drafts/later")) == DOCUMENTS
    assert not any("later" in name for name in course.read_files("build/site"))
    assert "later" not in course.read("build/site/index.html")


def test_answers_reach_site_only_while_released(course):
    def find_leaked_files():
        return any(b"SECRET" in content for content in course.read_files("build/site").values())

    course.write("analyses/other.yml", "extends: marks")
    course.assert_success("build")
    course.assert_success("build", "--edition", "instructor")
    assert "SECRET" in course.read("build/instructor/marks/handout.html")
    assert not find_leaked_files()
    course.write("config/course.yml", "lectures: [{name: marks, answers: true}, other]")
    course.assert_success("build")
    assert find_leaked_files()
    course.write("config/course.yml", "lectures: [marks, other]")
    course.assert_success("build", "other")
    assert not find_leaked_files()


def test_data_is_on_site_only_while_shared(course):
    course.edit("config/datasets/marks.yml", "row:", "share: true\nrow:")
    course.assert_success("build")
    assert set(course.read_files("build/site/marks")) == DOCUMENTS | {
        "notebook.ipynb",
        "data/marks.csv",
    }
    course.edit("config/datasets/marks.yml", "share: true\n", "")
    course.assert_success("build", "--to", "html")
    assert set(course.read_files("build/site/marks")) <= DOCUMENTS


def test_exported_text_is_not_formula(course):
    course.write("data/marks.csv", "=sign,change\n=1+1,-2\n+SUM(A1),3\n@x,4\n-y,5\n")
    course.edit("config/datasets/marks.yml", "row:", "columns: {=sign: {type: category}}\nrow:")
    course.write("analyses/marks.yml", "dataset: marks\nsteps: {look: {kind: overview}}")
    course.assert_success("run")
    text = course.read_files()["results/marks/tables/look-head.csv"].decode("utf-8-sig")
    names, changes = zip(*csv.reader(io.StringIO(text)), strict=True)
    assert names == ("'=sign", "'=1+1", "'+SUM(A1)", "'@x", "'-y")
    assert float(changes[1]) == -2


def test_spec_builds_outside_course(course, tmp_path):
    (tmp_path / "x.csv").write_text("a,b\n1,2\n2,5\n3,5\n4,9\n")
    spec = tmp_path / "loose.yml"
    spec.write_text("dataset: x.csv\nsteps: {fit: {kind: regression, formula: b ~ a}}")
    results = lecturekit.run(spec)
    assert round(results["fit"].values["terms"]["a"]["estimate"], 9) == 2.1
    assert "<table" in results._repr_html_()
    assert not (tmp_path / "build").exists()
    assert lecturekit.build(spec, to="html") == [tmp_path / "build/site/loose/handout.html"]
