"""Texts and their labels, from plain, CSV and JSON Lines files."""

import csv
import io
import json
import pathlib
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from itc._errors import Error
from itc._model import Path

# The columns that are taken without being named, from the likeliest down.
PAIRS = (
    ("sentence1", "sentence2"),
    ("text1", "text2"),
    ("question1", "question2"),
    ("premise", "hypothesis"),
    ("question", "context"),
    ("question", "sentence"),
    ("query", "passage"),
    ("text", "text_pair"),
)
TEXTS = ("text", "sentence", "review", "content", "body", "comment", "message")
LABELS = ("label", "labels", "class", "target", "sentiment", "category")
DELIMITERS = ",\t;|"
# A title and notes may come before a table's header.
MOST_PREAMBLE = 20

Column = str | int | None
Rows = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Example:
    """A text, a pair of texts or an image's path. `place` is for messages."""

    content: Any
    label: str = ""
    place: str = ""


@dataclass(frozen=True)
class Columns:
    """Each is a name or, for a table with no header, a number from 1."""

    text: Column = None
    pair: Column = None
    label: Column = None

    def locate(self, header: Sequence[str]) -> tuple[int, int | None, int | None] | None:
        """The positions of the three, if `header` has the text's."""
        names = [name.strip().casefold() for name in header]

        def find(*wanted: Column) -> int | None:
            for name in filter(None, wanted):
                if isinstance(name, int):
                    return name - 1
                if name.casefold() in names:
                    return names.index(name.casefold())
            return None

        usual = next((pair for pair in PAIRS if {*pair} <= {*names}), None)
        if self.text is None and usual:
            text, pair = find(usual[0]), find(self.pair or usual[1])
        else:
            text, pair = find(self.text) if self.text else find(*TEXTS), find(self.pair)
        label = find(self.label) if self.label else find(*LABELS)
        if text is None:
            return None
        for wanted, found in (self.pair, pair), (self.label, label):
            if wanted and found is None:
                raise Error(f"expected a column '{wanted}', but found {list(header)}")
        return text, pair, label


def plain_label(label: str) -> str:
    """One spelling for a name, or for a number. Tables with gaps hold integers as floats."""
    text = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
    try:
        return "" if text == "nan" else f"{float(text):.15g}"
    except ValueError:
        return text


def _decode(path: pathlib.Path, encoding: str | None) -> str:
    from bs4 import UnicodeDammit

    text = UnicodeDammit(
        path.read_bytes(), [encoding] if encoding else [], user_encodings=["utf-8", "windows-1252"]
    ).unicode_markup
    if text is None or "\0" in text:
        raise Error("expected text; if it is UTF-16 with no byte order mark, give its encoding")
    return str(text).lstrip("\ufeff").removesuffix("\x1a")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    lines = enumerate(io.StringIO(text, newline=None), 1)
    return ((number, line.strip()) for number, line in lines if line.strip())


def _rows(text: str, delimiter: str, is_quoted: bool) -> Rows:
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    try:
        return [(reader.line_num, row) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        # Many files with tabs quote nothing, and so have stray quotation marks.
        if is_quoted and delimiter == "\t":
            return _rows(text, delimiter, is_quoted=False)
        raise Error(f"line {reader.line_num}: {error}") from None


def _find_header(text: str, columns: Columns) -> tuple[str, int, list[str]]:
    """The delimiter, and the header's line and names."""
    first = list(zip(range(MOST_PREAMBLE), _lines(text), strict=False))
    candidates = [
        (delimiter, number, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
        for _, (number, line) in first
        for delimiter in DELIMITERS
    ]
    if isinstance(columns.text, int) and candidates:
        delimiter, _, cells = max(candidates[: len(DELIMITERS)], key=lambda each: len(each[2]))
        return "\t" if "\t" in first[0][1][1] else delimiter, 0, [""] * len(cells)
    headers = [each for each in candidates if Columns(columns.text).locate(each[2])]
    if not headers:
        raise Error(
            f"expected a header with the column '{columns.text or 'text'}'; name the text's "
            "column, or give its number if the file has no header"
        )
    # A title may be called Text too, but it is alone on its line.
    return next((each for each in headers if len(each[2]) > 1), headers[0])


def _example(cells: Sequence[str], positions: Sequence[int | None], place: str) -> Example:
    text, pair, label = (
        "" if at is None or at >= len(cells) else cells[at].strip() for at in positions
    )
    return Example(text if positions[1] is None else (text, pair), label, place)


def _read_table(text: str, columns: Columns, path: pathlib.Path) -> Iterator[Example]:
    delimiter, start, header = _find_header(text, columns)
    positions = columns.locate(header) or ()
    if len(header) == 1 and path.suffix.lower() == ".tsv":
        delimiter = "\t"
    for number, row in _rows(text, delimiter, is_quoted=True):
        if number <= start or row in (header, ["```"]):
            continue
        if not start and max(at or 0 for at in positions) >= len(row):
            raise Error(f"line {number} has only {len(row)} columns")
        if start and "".join(row[len(header) :]).strip():
            raise Error(f"line {number} has {len(row)} columns, but the header has {len(header)}")
        yield _example(row, positions, f"{path}, line {number}")


def _read_records(text: str, columns: Columns, path: pathlib.Path) -> Iterator[Example]:
    """One JSON value after another, or an array of them."""
    decoder, at, count = json.JSONDecoder(), 0, 0
    while at < len(text):
        if text[at].isspace():
            at += 1
            continue
        try:
            value, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise Error(f"line {error.lineno}: {error.msg}") from None
        for record in value if isinstance(value, list) else [value]:
            count += 1
            fields = record if isinstance(record, dict) else {columns.text or "text": record}
            positions = columns.locate(list(map(str, fields)))
            if positions is None:
                raise Error(
                    f"record {count}: expected the field '{columns.text or 'text'}', but found "
                    f"{list(fields)}"
                )
            cells = [
                "" if cell is None else str(int(cell) if isinstance(cell, bool) else cell)
                for cell in fields.values()
            ]
            yield _example(cells, positions, f"{path}, record {count}")


def read_texts(file: Path, columns: Columns, encoding: str | None = None) -> list[Example]:
    """The suffix tells the format; any but the known ones has a text on each line."""
    path = pathlib.Path(file)
    try:
        text = _decode(path, encoding)
        if path.suffix.lower() in (".csv", ".tsv", ".tab"):
            csv.field_size_limit(max(csv.field_size_limit(), len(text)))
            examples = list(_read_table(text, columns, path))
        elif path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
            examples = list(_read_records(text, columns, path))
        else:
            examples = [
                Example(line, "", f"{path}, line {number}") for number, line in _lines(text)
            ]
        examples = [example for example in examples if "".join(example.content)]
        if not examples:
            raise Error("expected texts, but found none")
    except (Error, OSError) as error:
        raise Error(f"{path}: {error}") from None
    return examples
