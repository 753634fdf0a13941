import pytest

from lecturekit.data.load import load_dataset
from lecturekit.spec.dataset import DatasetConfig, DatasetSpec
from lecturekit.spec.model import validate
from lecturekit.spec.yaml_file import parse_yaml


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Loads `content` as a data file. The config's first line is `file:`, and `config` follows."""
    monkeypatch.chdir(tmp_path)

    def read(content=None, config="", name="d.csv"):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        raw = parse_yaml(f"file: {name}\n{config}" if name else config, "d.yml")
        return load_dataset(DatasetSpec("d", validate(DatasetConfig, raw), raw, tmp_path))

    return read


@pytest.fixture
def column(read):
    """Loads `cells` as the column x, beside a column of words, and gives its values."""

    def column(cells, config="", separator=","):
        dataset = read(
            "".join(f'"{c}"{separator}w\n' for c in ["x", *cells]).replace("w", "k", 1), config
        )
        values = dataset.frame[dataset["x"].name].astype(object)
        return values.where(values.notna(), None).tolist()

    return column
