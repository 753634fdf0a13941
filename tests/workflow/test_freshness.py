"""After any successful build, the site matches the course."""

import time

import pytest

PARTIAL_BUILDS = [["other"], ["other", "--edition", "instructor"], ["--edition", "instructor"]]


@pytest.fixture
def site(course):
    """A built course of two lectures that have no input in common but config/course.yml."""
    course.edit("config/datasets/marks.yml", "row:", "share: true\nrow:")
    course.write("reports/_part.qmd", "Included.\n")
    course.edit("reports/marks.qmd", "It is", "{{< include _part.qmd >}}\n\nIt is")
    course.write(
        "analyses/other.yml", "dataset: {values: {x: [1, 2, 4]}}\nsteps: {look: {kind: overview}}"
    )
    course.write("config/course.yml", "lectures: [{name: marks, answers: true}, other]\n")
    time.sleep(0.05)
    course.assert_success("build")
    return course


@pytest.mark.parametrize("arguments", PARTIAL_BUILDS[:2], ids=["student", "instructor"])
@pytest.mark.parametrize(
    "edit",
    [
        ("config/datasets/marks.yml", "share: true", "share: false"),
        ("config/datasets/marks.yml", "row: student", "row: pupil"),
        ("data/marks.csv", "1,40,a\n", ""),
        ("config/course.yml", "answers: true", "answers: false"),
        ("config/course.yml", "{name: marks, answers: true}, ", ""),
        ("config/course.yml", "lectures", "code_appendix: false\nlectures"),
        ("config/course.yml", "lectures", "formats: [html]\nlectures"),
        ("analyses/marks.yml", "title: Marks", "title: Grades"),
        ("reports/_part.qmd", "Included.", "::: {.notes}\nIncluded.\n:::"),
    ],
    ids=lambda edit: edit[2][:20] or "deletion",
)
def test_partial_build_gives_site_of_clean_build(site, edit, arguments):
    # The first build is recorded, so the second must not be skipped as unchanged.
    site.assert_success("build", *arguments)
    previous = site.read_files("build/site")
    site.edit(*edit)
    site.assert_success("build", *arguments)
    site.assert_success("build", "--out", "clean")
    assert site.read_files("build/site") == site.read_files("clean/site") != previous


def test_unchanged_lecture_is_not_rebuilt(site):
    site.edit("reports/marks.qmd", "It is", "The slope is")
    site.write("analyses/third.yml", "extends: other")
    site.edit("config/course.yml", "other]", "other, third]")
    assert "Rebuilt" not in site.assert_success("build", "marks")
    assert site.read_files("build/site/other")


def test_rebuilt_lecture_keeps_its_formats(site):
    site.edit("reports/marks.qmd", "It is", "The slope is")
    site.assert_success("build", "marks", "--to", "html")
    site.edit("reports/marks.qmd", "The slope is", "We find")
    assert "Rebuilt marks" in site.assert_success("build", "other")
    assert "We find" in site.read("build/site/marks/handout.html")
    assert "handout.pdf" not in site.read_files("build/site/marks")


def test_broken_outdated_lecture_leaves_site_with_warning(site):
    site.edit("reports/marks.qmd", "look.n", "look.nn")
    message = site.assert_success("build", "other")
    assert "marks was removed from the site" in message
    assert "marks.qmd:" in message
    assert not (site.root / "build/site/marks").exists()
    assert "marks/" not in site.read("build/site/index.html")


def test_python_file_is_input_of_its_lecture(course):
    course.write("code/step.py", "from labels import N\ndef run(rows):\n    return {'n': N}\n")
    course.write("code/labels.py", "N = 111\n")
    step = "{kind: python, function: 'code/step.py:run'}"
    course.write("analyses/other.yml", f"dataset: marks\nsteps: {{own: {step}}}")
    time.sleep(0.05)
    course.assert_success("build")
    assert "Rebuilt" not in course.assert_success("build", "marks")
    course.write("code/labels.py", "N = 222\n")
    assert "Rebuilt other" in course.assert_success("build", "marks")
    assert course.read_results("other")["steps"]["own"]["values"]["n"] == 222


def test_spec_outside_analyses_directory_is_rebuilt(course):
    course.write("extra/loose.yml", "extends: marks\ntitle: First")
    course.assert_success("build", "extra/loose.yml")
    course.edit("extra/loose.yml", "First", "Second")
    course.assert_success("build", "marks")
    assert "Second" in course.read("build/site/index.html")


@pytest.mark.parametrize("value", ["\n  # - marks", " []", " null"])
def test_empty_lecture_list_publishes_nothing(site, value):
    site.write("config/course.yml", f"lectures:{value}\n")
    assert "nothing is published" in site.assert_success("build")
    assert set(site.read_files("build/site")) == {"index.html"}
    site.assert_success("build", "marks")
    assert set(site.read_files("build/site")) == {"index.html"}
    assert "nothing is published" in site.assert_success("run")


@pytest.mark.parametrize("arguments", [[], ["marks"], *PARTIAL_BUILDS])
def test_draft_moves_between_site_and_drafts(site, arguments):
    site.edit("reports/marks.qmd", "## The slope", "---\ndraft: true\n---\n## The slope")
    site.edit("reports/marks.qmd", "It is", "The slope is")
    assert "drafts/marks/" in site.assert_success("build", *arguments)
    assert "The slope is" in site.read("build/drafts/marks/handout.html")
    assert not (site.root / "build/site/marks").exists()
    assert "marks/" not in site.read("build/site/index.html")
    site.edit("reports/marks.qmd", "draft: true", "draft: false")
    site.edit("reports/marks.qmd", "The slope is", "It is")
    site.assert_success("build")
    assert site.read_files("build/site/marks")
    assert not (site.root / "build/drafts").exists()
