"""A sequence of strings in an Arrow array, with operations on all of them at once."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

type Mask = NDArray[np.bool_]

_FULL_WIDTH = "０１２３４５６７８９．，＋－％／：（）＄￥"
# Not all of NFKC, which would make 102 of 10².
ASCII_FORMS = str.maketrans(_FULL_WIDTH + "−–’", unicodedata.normalize("NFKC", _FULL_WIDTH) + "--'")
# A block of this many bytes stays in the processor's cache.
BLOCK_SIZE = 1 << 18


class Texts(Sequence[str]):
    """Strings with no nulls. Iterating makes a Python object of each, which is slow for many."""

    array: pa.Array

    def __init__(self, texts: Iterable[str] | pa.Array) -> None:
        if isinstance(texts, Texts):
            texts = texts.array
        self.array = texts if isinstance(texts, pa.Array) else pa.array(list(texts), pa.string())

    def __len__(self) -> int:
        return len(self.array)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any]) -> Texts: ...
    def __getitem__(self, index: int | slice | NDArray[Any]) -> str | Texts:
        if isinstance(index, np.ndarray):
            return Texts(
                self.array.filter(index) if index.dtype == bool else self.array.take(index)
            )
        return Texts(self.array[index]) if isinstance(index, slice) else self.array[index].as_py()

    def __iter__(self) -> Iterator[str]:
        yield from self.array.to_pylist()

    def __contains__(self, text: object) -> bool:
        return isinstance(text, str) and bool(pc.equal(self.array, text).true_count)

    def isin(self, candidates: Iterable[str]) -> Mask:
        """Return whether each text is one of `candidates`."""
        return convert_to_mask(pc.is_in(self.array, Texts(candidates).array))

    def find(self, candidates: Iterable[str]) -> list[str]:
        """Return the `candidates` that occur, sorted."""
        return sorted(self[self.isin(candidates)].array.unique().to_pylist())

    def search(self, regex: str) -> Mask:
        """Return whether each text has a match of `regex`, which is in RE2's syntax."""
        return convert_to_mask(pc.match_substring_regex(self.array, regex))

    def all_match(self, regex: str) -> bool:
        """Return whether `regex` matches the whole of every text."""
        return all(texts.search(f"^(?:{regex})$").all() for texts in (self[:1], self))

    def count_distinct(self, limit: int) -> int:
        """Return the number of distinct texts, or `limit` if there are more."""
        if len(self.array[: 10 * limit].unique()) >= limit:
            return limit
        return min(limit, len(self.array.unique()))

    def map_where(self, mask: Mask, function: Callable[[str], str]) -> Texts:
        """Return the texts, with `function` applied to those that `mask` selects."""
        if not mask.any():
            return self
        return Texts(pc.replace_with_mask(self.array, mask, Texts(map(function, self[mask])).array))

    def get_buffers(self) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
        """Return the texts' boundaries, from 0, and their concatenated UTF-8 bytes."""
        return get_buffers(self.array)

    @property
    def folded(self) -> Texts:
        """The texts with full-width digits and typographic signs in their ASCII forms."""
        return self._folded or self

    @cached_property
    def _folded(self) -> Texts | None:
        # Caching `self` would make a reference cycle, which keeps the array in memory.
        if self.get_buffers()[1].max(initial=0) < 0x80:
            return None
        mask = self.search(f"[{''.join(map(chr, ASCII_FORMS))}]")
        return self.map_where(mask, lambda t: t.translate(ASCII_FORMS)) if mask.any() else None

    @cached_property
    def patterns(self) -> tuple[list[str], NDArray[np.int32]]:
        """The distinct patterns of the texts, and the index of each text's pattern.

        A pattern has 1 for every digit but a leading 0, so `$0.25` and `$0.99` are both `$0.11`.
        A million numbers or dates have few patterns, and a rule need only be tried on those.
        """
        offsets, data = self.get_buffers()
        masked = np.empty_like(data)
        for start in range(0, len(data), BLOCK_SIZE):
            first = max(start - 1, 0)
            block = data[first : start + BLOCK_SIZE]
            is_digit = block - np.uint8(ord("0")) < 10
            is_masked = is_digit & (block != ord("0"))
            is_masked[1:] |= is_digit[1:] & is_digit[:-1]
            block = block - is_masked * (block - np.uint8(ord("1")))
            masked[start : start + BLOCK_SIZE] = block[start - first :]
        # The digit before a text's first byte belongs to the previous text.
        starts = offsets[: np.searchsorted(offsets, len(data))]
        masked[starts[data[starts] == ord("0")]] = ord("0")
        array = pa.StringArray.from_buffers(len(self), pa.py_buffer(offsets), pa.py_buffer(masked))
        encoded = array.dictionary_encode()
        return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()

    def test_patterns(self, predicate: Callable[[str], object]) -> Mask:
        """Return whether the pattern of each text satisfies `predicate`."""
        patterns, indices = self.patterns
        flags = np.array([bool(predicate(pattern)) for pattern in patterns], bool)
        return np.asarray(flags.take(indices))


def get_buffers(array: pa.Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Return the boundaries, from 0, and the concatenated bytes of the strings in `array`."""
    if not len(array):
        return np.zeros(1, np.int32), np.zeros(0, np.uint8)
    _, offset_buffer, data_buffer = array.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, len(array) + 1, 4 * array.offset)
    data = np.frombuffer(data_buffer, np.uint8)[offsets[0] : offsets[-1]]
    return offsets - offsets[0] if offsets[0] else offsets, data


def convert_to_mask(array: pa.Array) -> Mask:
    """Return the Boolean `array`, which has no nulls, ten times faster than `to_numpy` does."""
    bits = np.frombuffer(array.buffers()[1] or b"", np.uint8)
    return np.unpackbits(bits, bitorder="little")[array.offset :][: len(array)].view(bool)
