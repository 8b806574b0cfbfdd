"""Write the reference from the docstrings: its index, and an entry a name."""

import ast
import contextlib
import doctest
import io
import re
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

import griffe
import nbformat

from nbs._tools import BOOK, api, name, page, parts, source_of, title

INDEX = BOOK / "reference.ipynb"
MARK = "<!-- Written by python -m nbs._tools.reference -->"
WIDTH = 72  # A longer signature gets a line for each argument.


@cache
def entries() -> dict[str, Any]:
    """Every public function, class and method, by the name of its entry.

    An inherited method is entered once, under the first class that has it.
    """
    found = dict(api.public())
    classes = [item for item in found.items() if item[1].is_class]
    for key, owner in sorted(classes, key=lambda item: len(item[1].mro())):
        for member in api.members(owner).values():
            if member.is_function and member not in found.values():
                found[f"{key}.{member.name}"] = member
    return found


def address(thing: Any) -> str:
    """A definition's entry or, if it has none, the page that defines it."""
    for key, entered in entries().items():
        if entered is thing:
            # Some file systems cannot tell Bootstrap from bootstrap.
            return f"reference/{key}{'-class' * thing.is_class}.html"
    return page(source_of(thing.module.path))


def call(key: str) -> str:
    """An entry's name as users type it."""
    is_imported = key.partition(".")[0] in api.stub()
    return f"il.{key}" if is_imported else key


def prose(text: str) -> str:
    """A docstring's Markdown, with links from the public names in it."""

    def convert(found: re.Match[str]) -> str:
        key = found[0].strip("`").removeprefix("il.")
        if key in entries():
            return f"[{found[0]}](../{address(entries()[key])})"
        return found[0] if len(found[0]) > 1 else f"\\{found[0]}"

    return re.sub(r"(`+)[^`]+\1|\$[^$]+\$|[<@^~]", convert, text)


def summary(thing: Any) -> str:
    text = thing.docstring.value if thing.docstring else ""
    return " ".join(text.partition("\n\n")[0].split())


def typed(annotation: Any) -> str:
    """An annotation, with links from the names that the package defines."""
    if annotation is None:
        return ""
    is_text = isinstance(annotation, str)
    words = []
    for word in [annotation] if is_text else annotation.iterate(flat=True):
        is_name = isinstance(word, griffe.ExprName)
        ours = is_name and api.find(word.canonical_path)
        text = escape(str(word))
        if ours and not ours.is_module:
            text = f'<a href="../{address(ours)}">{text}</a>'
        words.append(text)
    return f'`<code class="type">{"".join(words)}</code>`{{=html}}'


def signature(key: str, thing: Any) -> str:
    """How to call `thing`. The types follow, beside the descriptions."""
    words: list[str] = []
    for argument in api.arguments(thing):
        kind = argument.kind.value
        if kind == "keyword-only" and not any(w[0] == "*" for w in words):
            words.append("*")
        if kind.startswith("variadic"):
            words.append("*" * (1 + kind.endswith("keyword")) + argument.name)
        elif argument.default is None:
            words.append(argument.name)
        else:
            words.append(f"{argument.name}={argument.default}")
    is_method = thing.parent.is_class and not thing.labels
    start = key if is_method else call(key)
    end = f" -> {thing.returns}" if thing.is_function else ""
    text = f"{start}({', '.join(words)}){end}"
    if len(text) > WIDTH:
        text = "".join([f"{start}(\n", *(f"    {w},\n" for w in words), ")"])
        text += end
    return f"::: {{.signature}}\n```python\n{text}\n```\n:::"


def definition(term: str, text: str) -> str:
    return f"{term}\n:   " + prose(text).replace("\n", "\n    ")


def term(argument: Any) -> str:
    text = f"**`{argument.name}`** {typed(argument.annotation)}"
    if argument.default is None or "variadic" in argument.kind.value:
        return text
    return f"{text} `= {argument.default}`"


def parameters(thing: Any) -> Iterator[str]:
    """The arguments. Neighbours that share a description stand together."""
    told = api.descriptions(thing, "parameters", "other parameters")
    groups = groupby(api.arguments(thing), lambda a: told.get(a.name, ""))
    for text, arguments in groups:
        yield definition("<br>".join(map(term, arguments)), text)


def aliases(thing: Any) -> Iterator[str]:
    """What the names stand for that the arguments' types abbreviate."""
    found: list[Any] = []
    annotations = [argument.annotation for argument in api.arguments(thing)]
    for annotation in annotations:
        for alias in api.names_in(annotation):
            if alias.is_attribute and alias not in found:
                found.append(alias)
                source = ast.parse(str(alias.value), mode="eval").body
                meaning = griffe.get_expression(
                    source, alias.parent, parse_strings=True
                )
                annotations.append(meaning)
                yield f"`{alias.name}` is {typed(meaning)}."


def returns(thing: Any) -> Iterator[str]:
    told = api.sections(thing, "returns", "yields")
    for item in told:
        label = f"**`{item.name}`** " if item.name else ""
        kind = thing.returns if len(told) == 1 else item.annotation
        yield definition(label + typed(kind), item.description)


def raises(thing: Any) -> Iterator[str]:
    for item in api.sections(thing, "raises", "warns"):
        yield definition(typed(item.annotation), item.description)


def attributes(thing: Any) -> Iterator[str]:
    told = api.descriptions(thing, "attributes")
    if api.is_record(thing):
        told = api.descriptions(thing, "parameters") | told
    members = api.members(thing)
    for key, member in members.items():
        if member.is_attribute and member.docstring:
            told.setdefault(key, member.docstring.parsed[0].value)
    stated = {i.name: i.annotation for i in api.sections(thing, "attributes")}
    for key, text in told.items():
        kind = getattr(members.get(key), "annotation", None) or stated.get(key)
        yield definition(f"**`{key}`** {typed(kind)}", text)


def methods(thing: Any) -> Iterator[str]:
    for key, member in api.members(thing).items():
        if member.is_function:
            link = f"[`{key}`](../{address(member)})"
            yield definition(link, summary(member))


def draw(script: str, stem: Path) -> Iterator[Path]:
    """Run an example in a folder of its own, and save its figures."""
    import matplotlib.pyplot as plt

    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        exec(f"{api.IMPORTS}\n{script}", {})
    for number in plt.get_fignums():
        file = Path(f"{stem}-{number}.png")
        plt.figure(number).savefig(file, bbox_inches="tight")
        yield file
    plt.close("all")


def transcript(examples: list[doctest.Example]) -> Iterator[str]:
    """A doctest as blocks of code to copy, each followed by its output."""
    code = ""
    for example in examples:
        code += example.source.removeprefix("_ = ")
        if example.want or example is examples[-1]:
            yield f"```python\n{code}```"
            code = ""
        if output := example.want.replace(doctest.BLANKLINE_MARKER, ""):
            yield f"::: {{.cell-output}}\n```\n{output}```\n:::"


def examples(key: str, thing: Any, folder: Path) -> Iterator[str]:
    """A docstring's examples, and the figures of those that plot."""
    script = ""
    for kind, text in api.sections(thing, "examples"):
        steps = doctest.DocTestParser().get_examples(text)
        script += "".join(step.source for step in steps if not step.exc_msg)
        yield from [prose(text)] if kind.value == "text" else transcript(steps)
    if "plot" in script:
        alt = f"The figure that the example of {key} draws."
        for file in draw(script, folder / Path(address(thing)).stem):
            yield f'![]({file.name}){{fig-alt="{alt}"}}'


def entry(key: str, thing: Any, folder: Path) -> str:
    """One name's page in Markdown. Its figures are saved in `folder`."""
    is_called = thing.is_function or not api.is_record(thing)
    parsed = thing.docstring.parsed if thing.docstring else []
    blocks = [prose(s.value) for s in parsed if s.kind.value == "text"]
    if is_called:
        blocks.insert(0, signature(key, thing))
    headed = {
        "Parameters": parameters(thing) if is_called else [],
        "Returns": returns(thing),
        "Raises": raises(thing),
        "Attributes": attributes(thing) if thing.is_class else [],
        "Methods": methods(thing),
        "Examples": examples(key, thing, folder),
        "Types": aliases(thing) if is_called else [],
    }
    for section in parsed:
        if section.kind.value == "admonition":
            text = section.value.contents
            if section.title == "See Also":
                text = re.sub(r"(?m)^([\w.]+)(?: ?(:))?", r"- `\1`\2", text)
            headed[section.title.capitalize()] = [prose(text)]
    for heading, items in headed.items():
        if items := list(items):
            blocks += [f"## {heading}", *items]
    notebook = source_of(thing.module.path)
    crumbs = "[Reference](../reference.html)"
    if thing.parent.is_class:
        crumbs += prose(f" › `{key.rpartition('.')[0]}`")
    blocks += [
        "## Source",
        f"Defined in `{thing.module.path}`, and derived in "
        f"[{title(notebook)}](../{page(notebook)}).",
    ]
    return "\n\n".join([f"::: {{.crumbs}}\n{crumbs}\n:::", *blocks])


def index(link: Callable[[Any], str]) -> str:
    """A table of the public names for each part of the book."""
    blocks = [MARK]
    for part, heading in parts().items():
        inside = [
            (not call(key).startswith("il."), key.lower(), key, thing)
            for key, thing in api.public().items()
            if thing.path.split(".")[1] == part
        ]
        rows = [
            f"| [`{call(key)}`]({link(thing)}) | {summary(thing)} |"
            for *_, key, thing in sorted(inside, key=lambda row: row[:3])
        ]
        if rows:
            table = ["| Name | Purpose |", "|----|--------|", *rows]
            blocks += [f"## {heading}", "\n".join(table)]
    return "\n\n".join(blocks)


def main() -> None:
    """Bring the index's last cell up to date, with links to the notebooks."""
    notebook = nbformat.read(INDEX, as_version=4)
    text = index(lambda thing: name(source_of(thing.module.path)))
    if notebook.cells[-1].source != text:
        notebook.cells[-1].source = text
        nbformat.write(notebook, INDEX)


if __name__ == "__main__":
    main()
