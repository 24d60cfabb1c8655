"""Texts and images as people save them, and the tokens that they need."""

import json
from pathlib import Path

import numpy as np
import pytest
import tokenizers
from PIL import Image

import itc
from driving import write_model
from itc.hub import Columns
from itc.hub._images import list_images, open_image
from itc.hub._texts import plain_label, read_texts
from itc.hub._vocabulary import tokens_in_corpus, tokens_in_scripts
from itc.text import TextModel

EXPECTED = [('Café, "noir"', "1"), ("dull; long", "0")]
TABLE = 'text,label\n"Café, ""noir""",1\ndull; long,0\n'


def read(name, content, **columns):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(each.content, each.label) for each in read_texts(name, Columns(**columns))]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", TABLE),
        ("a.CSV", TABLE.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", TABLE.replace("\n", "\r").encode("cp1252")),
        ("a.csv", TABLE.encode("utf-16")),
        ("a.csv", "Text\nexported today,\n\n" + TABLE + ",\n\n"),
        ("a.csv", 'sep=;\nid; Label ;Sentence;\n7;1;"Café, ""noir""";\n8;0;"dull; long";'),
        ("a.tsv", 'sentence\tlabel\nCafé, "noir" \t1\ndull; long\t0\n'),
        ("a.jsonl", "\n\n".join(json.dumps({"label": int(n), "text": t}) for t, n in EXPECTED)),
        ("a.json", json.dumps([{"text": t, "label": n == "1"} for t, n in EXPECTED], indent=1)),
    ],
)
def test_every_form_gives_the_same_texts(name, content):
    assert read(name, content) == EXPECTED


def test_plain_lines_pairs_and_numbered_columns():
    assert read("a.txt", "text\r\n\r\n a, b\u2028c \n") == [("text", ""), ("a, b\u2028c", "")]
    assert read("a.csv", "hypothesis,premise\nb,a\n") == [(("a", "b"), "")]
    assert read("a.csv", '3,"x\ny",z\n', text=2, pair=3, label=1) == [(("x\ny", "z"), "3")]
    assert read("a.tsv", 'text\tlabel\n"open\t1\nshut" it\t0\n') == [
        ('"open', "1"),
        ('shut" it', "0"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "columns", "message"),
    [
        ("a.csv", "3,good\n", {}, "a.csv: expected a header with the column 'text'"),
        ("a.csv", "text,label\ngood, or not,1\n", {}, "line 2 has 3 columns"),
        ("a.csv", 'text\n"open\n', {}, "line 2: unexpected end"),
        ("a.csv", TABLE, {"label": "stars"}, "expected a column 'stars'"),
        ("a.jsonl", '{"text": "a"}\n{"text": }', {}, "line 2"),
        ("a.jsonl", '{"title": "a"}', {}, r"record 1: .* but found \['title'\]"),
        ("a.txt", "\n", {}, "found none"),
    ],
)
def test_a_bad_file_is_named_with_its_line(name, content, columns, message):
    with pytest.raises(itc.Error, match=message):
        read(name, content, **columns)


def test_a_label_has_one_spelling():
    labels = "1", "1.0", "1e+00", "\uff11", "NaN", "Positive."
    assert list(map(plain_label, labels)) == ["1", "1", "1", "1", "", "positive"]


def test_images_look_as_they_do_in_a_viewer():
    grey = np.arange(6, dtype=np.uint8).reshape(2, 3) * 51
    Path("set/cat").mkdir(parents=True)
    Image.fromarray(grey).convert("P").save("set/cat/palette.PNG")
    Image.fromarray(grey.astype(np.uint16) * 257).save("set/cat/deep.png")
    Image.fromarray(grey).convert("CMYK").save("set/cat/print.tiff")
    Image.fromarray(np.dstack([0 * grey, 255 - grey])).save("set/clear.png")
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.fromarray(np.rot90(grey)).save("set/turned.png", exif=turned)
    for stray in "set/cat/._deep.png", "set/notes.txt":
        Path(stray).write_text("no image")
    examples = list_images("set")
    assert [each.label for each in examples] == ["cat", "cat", "cat", "", ""]
    for each in examples:
        assert np.array_equal(open_image(each.content), np.dstack([grey] * 3)), each.place
    with pytest.raises(itc.Error, match=r"notes\.txt"):
        open_image(Path("set/notes.txt"))


@pytest.fixture
def tokenizer():
    words = ["[UNK]", "good", "bad", "##ly", "7", "!", "北", "добро", "zд"]
    made = tokenizers.Tokenizer(tokenizers.models.WordPiece({w: n for n, w in enumerate(words)}))
    made.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    made.enable_padding()
    made.enable_truncation(2)
    return made


def test_tokens_are_kept_by_script_or_by_corpus(tokenizer):
    assert tokens_in_scripts(tokenizer, ["Latin", " han"]) == {0, 1, 2, 3, 4, 5, 6}
    assert tokens_in_scripts(tokenizer, ["Cyrillic"]) == {4, 5, 7}
    assert tokens_in_corpus(tokenizer, ["badly 7 北", "good"]) == {1, 2, 3, 4, 6}
    with pytest.raises(itc.Error, match="but found 'Elvish'"):
        tokens_in_scripts(tokenizer, ["Elvish"])


def test_an_artifact_classifies_with_what_it_carries(tokenizer):
    table = np.zeros((9, 2), np.float32)
    table[1, 1] = table[2, 0] = np.log(3)
    text = """(int64[B,S] input_ids) => (float[B,2] logits) {
        e = Gather(E, input_ids) logits = ReduceSum<keepdims=0>(e, A) }"""
    source = write_model(text, E=table, A=[1])
    tokenizer.save("tokenizer.json")
    Path("config.json").write_text('{"id2label": {"0": "no", "1": "yes"}}')
    model = itc.compile(source, bits=32, target="host", attach=["tokenizer.json", "config.json"])
    assert TextModel(model).classify(["good good", "bad"]) == [
        ("yes", pytest.approx(0.9)),
        ("no", pytest.approx(0.75)),
    ]
    with pytest.raises(itc.Error, match=r"expected the attachments tokenizer\.json"):
        TextModel(itc.compile(source, bits=32, target="host"))
