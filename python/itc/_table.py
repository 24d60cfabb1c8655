"""A model's layers, as a notebook shows them."""

from collections.abc import Iterable
from html import escape
from typing import Any

COLUMNS = (
    *("name", "op", "weights", "entropy", "sensitivity", "redundancy", "idm", "class"),
    *("bits", "stored_bits", "activation_bits", "reason"),
)


def _text(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else "" if value is None else str(value)


def _row(tag: str, values: Iterable[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(_text(value))}</{tag}>" for value in values) + "</tr>"


def layers_as_html(title: str, report: dict[str, Any]) -> str:
    error = report["error"]
    summary = f"{report['original_bytes'] / 1e6:.3g} MB to {report['artifact_bytes'] / 1e6:.3g} MB"
    if error["data"]:
        summary += f", {error['metric']} error {_text(error['value'])} on {error['data']} data"
    rows = "".join(_row("td", map(layer.get, COLUMNS)) for layer in report["layers"])
    # These classes keep Jupyter from typesetting a name that holds dollar signs.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><code>{escape(title)}</code><br>'
        f"{escape(summary)}</p><table><thead>{_row('th', COLUMNS)}</thead>"
        f"<tbody>{rows}</tbody></table></div>"
    )
