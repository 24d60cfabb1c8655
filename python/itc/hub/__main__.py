"""The command `itc-hub`."""

import argparse
import json
import sys
import warnings

from itc._errors import BudgetError, Error
from itc.hub import Columns, compile_pretrained


def _column(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _add_data(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("data")
    group.add_argument("--data", help="text (.txt, .csv, .tsv, .jsonl), or a folder of images")
    group.add_argument("--test", help="data to validate on; by default a part of --data")
    group.add_argument("--samples", type=int, default=512, help="the most to take for each use")
    for role in "text", "pair", "label":
        group.add_argument(
            f"--{role}-column", type=_column, metavar="C", help="a name, or a number from 1"
        )
    group.add_argument("--encoding", help="of text files that are not Unicode or Windows-1252")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "itc-hub", description="Export, compile, validate and time a Hugging Face or timm model."
    )
    parser.add_argument("name", help="a name on Hugging Face's hub or in timm, or a folder")
    parser.add_argument("-o", "--output", required=True, metavar="OUT.itc")
    _add_data(parser)

    text = parser.add_argument_group("text models")
    text.add_argument("--max-length", type=int, help="cut texts to so many tokens")
    text.add_argument(
        "--keep-scripts",
        type=lambda names: names.split(","),
        default=[],
        metavar="Latin,Han",
        help="keep only the tokens of these Unicode scripts",
    )
    text.add_argument("--keep-corpus", metavar="FILE", help="keep the tokens of these texts")

    flags = parser.add_argument_group("as for itc compile")
    for name, kind in ("max-error", float), ("ratio", float), ("max-size", str), ("bits", int):
        flags.add_argument(f"--{name}", type=kind)
    flags.add_argument("--prefer", default="speed")
    flags.add_argument("--attach", action="append", default=[], metavar="FILE")
    flags.add_argument("--target", action="append", default=[])
    flags.add_argument("--cache", metavar="DIR")
    flags.add_argument("--report", metavar="DIR")
    flags.add_argument("--threads", type=int, default=0)
    flags.add_argument("--json", action="store_true")
    return parser


def _say(kind: str, message: object) -> None:
    from itc._compiler import printable

    for line in str(message).splitlines():
        print(f"itc-hub: {kind}: {printable(line)}", file=sys.stderr)


def main() -> int:
    options = vars(_parser().parse_args())
    as_json = options.pop("json")
    columns = Columns(*(options.pop(f"{role}_column") for role in ("text", "pair", "label")))
    warnings.showwarning = lambda message, *_, **__: _say("warning", message)
    try:
        result = compile_pretrained(columns=columns, **options)
    except BudgetError as error:
        _say("error", error)
        if as_json:
            print(json.dumps({"passed": False, "message": str(error)}))
        return 1
    except (Error, OSError) as error:
        _say("error", error)
        return 2
    except ModuleNotFoundError as error:
        print(f"itc-hub: error: {error}; install itc with its extra, itc[hub]", file=sys.stderr)
        return 2
    print(json.dumps(result.as_json()) if as_json else result)
    return 0


if __name__ == "__main__":
    sys.exit(main())
