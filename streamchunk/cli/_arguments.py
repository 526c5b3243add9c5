"""The commands, their flags and their help."""

from __future__ import annotations

import argparse
import os
import shlex
from collections.abc import Callable
from importlib.machinery import ExtensionFileLoader
from importlib.util import find_spec
from typing import Any, NoReturn

from .. import __version__
from ._output import show
from ._streams import write_error
from ._terminal import inert

_EXAMPLES = {
    "search": """\
  streamchunk search "how hot is the first firing" docs""",
    "index": """\
  streamchunk index docs --embed hf:sentence-transformers/all-MiniLM-L6-v2
  streamchunk index converted --repair""",
    "mcp": "  streamchunk mcp docs",
    "chunk": """\
  streamchunk chunk README.md --format text
  streamchunk chunk docs --tokenizer text-embedding-3-small -o chunks.jsonl
  streamchunk chunk docs --exclude 'drafts/*' --meta doc_version=2 -o chunks.parquet
  streamchunk chunk report.pdf slides.pptx --format text""",
    "diff": """\
  streamchunk diff old.jsonl new.jsonl
  streamchunk chunk docs -o new.jsonl && streamchunk diff old.jsonl new.jsonl -o changes.jsonl""",
    "stats": "  streamchunk stats docs --size 200",
    "view": """\
  streamchunk view guide.md -o report.html
  streamchunk view guide.md --config window.toml --config hybrid.toml -o report.html""",
    "eval": """\
  streamchunk eval docs questions.csv --strategy window,hybrid --size 100,200 --save-best best.json
  streamchunk eval docs questions.csv --strategy hybrid --markup keep,clean
  streamchunk eval docs questions.jsonl --retriever fused --rerank""",
}
_ENCODING = "such as cp1252 (default: UTF-8, or UTF-16 or UTF-32 with a BOM)"
_TITLE_FROM = "put the file's name or path above all headings; '' for no title at all"
_GITIGNORE = "skip what git ignores (the default)"
_META = "add to each chunk's metadata"
_SWITCHES = {
    "--infer-headings": "guess the levels that a converter lost",
    "--repair": "for converted documents: find pages and headings, and drop running lines",
    "--links": "keep the targets of links and images",
}
_LITERALS = {
    "--separators --separator": "recursive: repeat it, best first",
    "--delimiter": "delimiter: may be repeated; write --delimiter=--- for dashes",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        write_error(f"{self.prog}: {inert(message)}\nSee '{self.prog} --help'.\n")
        self.exit(2)

    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        arguments, rest = self.parse_known_args(args, namespace)
        # An older argparse gives up on an optional FOLDER at the first flag after QUERY.
        if rest and getattr(arguments, "folder", "") is None and not rest[0].startswith("-"):
            arguments.folder = rest.pop(0)
        if getattr(arguments, "folder", "") is None:
            _give_back_what_is_no_model(arguments)
        if rest:
            is_query = arguments.command == "search" and not rest[0].startswith("-")
            hint = "; put a query of several words in quotes" if is_query else ""
            self.prog += f" {arguments.command}"
            self.error(f"unrecognized arguments: {' '.join(rest)}{hint}")
        if getattr(arguments, "set_up", None):
            self.error(f"search changes no setting; run this first: {_index_command(arguments)}")
        return arguments

    def _print_message(self, message: str, file: object = None) -> None:
        show(message.removesuffix("\n"))  # help and version; argparse would hide a failed write


def _give_back_what_is_no_model(arguments: argparse.Namespace) -> None:
    """The word after `--rerank` may be the FOLDER, or the QUERY with the FOLDER after it."""
    if not isinstance(word := getattr(arguments, "rerank", None), str):
        return
    if os.path.isdir(word):
        if not any(each.endswith((".safetensors", ".bin", ".onnx")) for each in os.listdir(word)):
            arguments.folder, arguments.rerank = word, True
    elif os.path.isdir(getattr(arguments, "query", "")) and ("/" not in word or " " in word):
        arguments.query, arguments.folder, arguments.rerank = word, arguments.query, True


class _SetUp(argparse.Action):
    """Collects a flag of `index` that was given to `search`, as it was typed."""

    def __call__(self, parser: Any, namespace: Any, value: Any, flag: str | None = None) -> None:
        if self.nargs == 0:
            words = [flag]
        else:
            words = [f"{flag}={value}"] if value.startswith("-") else [flag, value]
        namespace.set_up = [*namespace.set_up, *words]


def _index_command(arguments: argparse.Namespace) -> str:
    words = ["streamchunk", "index"]
    if arguments.folder:
        words.append(arguments.folder)
    if arguments.index:
        words += ["--index", arguments.index]
    return shlex.join([*words, *arguments.set_up])


def build_parser() -> argparse.ArgumentParser:
    style: dict[str, Any] = {
        "formatter_class": argparse.RawDescriptionHelpFormatter,
        "allow_abbrev": False,  # or a new flag could break a script that shortens an old one
    }
    parser = _Parser(
        prog="streamchunk",
        description="Cut Markdown into heading-prefixed chunks for search and RAG.",
        epilog="examples:\n" + "\n".join(text.split("\n")[0] for text in _EXAMPLES.values()),
        **style,
    )
    parser.add_argument("--version", action="version", version=_version())
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        epilog = f"examples:\n{_EXAMPLES[name]}"
        return commands.add_parser(name, help=summary, description=summary, epilog=epilog, **style)

    _add_search(
        command("search", "Print cited passages from a folder, which is indexed first if need be."),
        command("index", "Make or refresh a folder's search index."),
        command("mcp", "Serve a folder's search to an agent, over standard input and output."),
    )
    chunk = command("chunk", "Write the chunks of files, folders or standard input.")
    diff = command("diff", "List what an index must add, update and delete between two runs.")
    stats = command("stats", "Count and measure the chunks, and say what is wrong with them.")
    view = command("view", "Make a self-contained page that shows where a document is cut.")
    evaluate = command(
        "eval", "Rank settings by how much evidence they retrieve for your questions."
    )

    for each in (chunk, stats):
        each.add_argument(
            "paths", nargs="+", metavar="PATH", help="a file, a folder, or - for standard input"
        )
        _add_jobs(each)
        each.add_argument(
            "--bundle",
            action="store_true",
            help="read many documents from one, as in llms-full.txt",
        )
        each.add_argument(
            "--bundle-separator",
            metavar="REGEX",
            help="the line between them; its group `id` names the next",
        )
    view.add_argument("path", metavar="PATH", help="a file, or - for standard input")
    view.set_defaults(include=(), exclude=(), gitignore=False)
    diff.add_argument("old", metavar="OLD", help="the indexed chunks, in JSON Lines or Parquet")
    diff.add_argument("new", metavar="NEW", help="the new ones; - for standard input")
    diff.add_argument("-q", "--quiet", action="store_true", help="no summary")
    diff.set_defaults(config=())
    _add_evaluation(evaluate)
    for each in (chunk, diff, view):
        each.add_argument("-o", "--output", metavar="FILE", help="appears only when complete")
    chunk.add_argument(
        "--format",
        choices=("jsonl", "text", "parquet"),
        help="default: jsonl, or parquet if FILE ends in .parquet",
    )
    chunk.add_argument("-q", "--quiet", action="store_true", help="no progress bar and no summary")
    stats.add_argument(
        "--fits",
        type=_tokenizer_and_limit,
        metavar="TOKENIZER:N",
        help="count the chunks that a model of N tokens would cut short",
    )
    for each in (stats, evaluate):
        each.add_argument("--json", action="store_true", help="print JSON")
    for each in (chunk, stats, view, evaluate):
        _add_inputs(each, folders=each is not view, metadata=each is not evaluate)
        _add_chunker(each, several=each is evaluate)
    return parser


def _version() -> str:
    core = find_spec("streamchunk._stream.pipeline")
    is_compiled = core is not None and isinstance(core.loader, ExtensionFileLoader)
    return f"streamchunk {__version__} ({'compiled' if is_compiled else 'plain Python'})"


def _add_inputs(parser: argparse.ArgumentParser, folders: bool, metadata: bool) -> None:
    add = parser.add_argument_group("input").add_argument
    add("--encoding", help=_ENCODING)
    if folders:
        globs: dict[str, Any] = {"action": "append", "default": [], "metavar": "GLOB"}
        add("--include", help="take these from folders, and not the usual types", **globs)
        add("--exclude", help="skip these files and folders", **globs)
        add("--gitignore", action=argparse.BooleanOptionalAction, default=True, help=_GITIGNORE)
    add("--root", metavar="DIR", help="name each file as if it had been found in this folder")
    add("--title-from", type=_title_from, metavar="{name,path}", help=_TITLE_FROM)
    if metadata:
        add("--meta", action="append", default=[], type=_pair, metavar="KEY=VALUE", help=_META)


def _add_jobs(parser: argparse.ArgumentParser) -> None:
    use = "processes (default: the cores, given enough work)"
    parser.add_argument("-j", "--jobs", type=_positive, metavar="N", help=use)


def _add_search(*parsers: argparse.ArgumentParser) -> None:
    search, index, mcp = parsers
    globs: dict[str, Any] = {"action": "append", "metavar": "GLOB"}
    add = search.add_argument
    add("query", metavar="QUERY", help="words; those in double quotes must stand together")
    add("--limit", type=_positive, metavar="N", help="chunks to show (default: 5; 10 with --json)")
    add("--budget", type=_positive, metavar="N", help="show about so many tokens instead")
    add("--include", dest="only", default=[], help="search only these files, this time", **globs)
    add("--exclude", dest="without", default=[], help="leave these out, this time", **globs)
    conditions = "only where the metadata has this; also >= and <="
    add("--where", action="append", default=[], metavar="KEY=VALUE", help=conditions)
    for each in (search, mcp):
        _add_rerank(each)
    add("--json", action="store_true", help="print one hit a line")
    index.add_argument(
        "--rebuild",
        action="store_true",
        help="cut and embed all again, as for another folder or model, or --embed '' for none",
    )
    for each in parsers:
        each.add_argument("folder", nargs="?", metavar="FOLDER", help="default: the index's, or .")
        each.add_argument("--index", metavar="FILE", help="default: in FOLDER/.streamchunk")
        each.add_argument("-q", "--quiet", action="store_true", help="no progress and no summary")
        _add_jobs(each)
    for each in (index, mcp):
        add = each.add_argument_group(
            "input", "The index remembers these; '' unsets one."
        ).add_argument
        add("--include", help="take these, and not the usual types", **globs)
        add("--exclude", help="skip these files and folders", **globs)
        add("--gitignore", action=argparse.BooleanOptionalAction, help=_GITIGNORE)
        add("--encoding", help=_ENCODING)
        add("--title-from", type=_title_from, metavar="{name,path}", help=_TITLE_FROM)
        add("--meta", action="append", type=_pair_or_none, metavar="KEY=VALUE", help=_META)
        _add_prefixes(add)
        _add_chunker(each, several=False, is_stored=True)
    _refuse_set_up(search, index)


def _refuse_set_up(search: argparse.ArgumentParser, index: argparse.ArgumentParser) -> None:
    """`search` knows the other flags of `index` only so as to name the command that takes them."""
    search.usage = "%(prog)s QUERY [FOLDER] [options]"
    search.description = "Print cited passages. To choose the files, chunker or model, run `index`."
    search.set_defaults(set_up=[], config=[], encoding=None, meta=None)
    own = {flag for action in search._actions for flag in action.option_strings}
    for action in index._actions:
        if flags := [flag for flag in action.option_strings if flag not in own]:
            search.add_argument(
                *flags, action=_SetUp, dest="set_up", nargs=action.nargs, help=argparse.SUPPRESS
            )


def _add_chunker(parser: argparse.ArgumentParser, several: bool, is_stored: bool = False) -> None:
    base = "the index's chunker, or in " if is_stored else ""
    group = parser.add_argument_group(
        "chunker", f"A flag overrides the same option in {base}a --config file."
    )
    group.add_argument(
        "--config", action="append", default=[], metavar="FILE", help="options in JSON or TOML"
    )

    number: dict[str, Any] = {"type": _integer, "metavar": "N"}
    text: dict[str, Any] = {"type": _unescaped, "metavar": "TEXT"}
    switch: dict[str, Any] = {"action": argparse.BooleanOptionalAction}

    def add(flags: str, help: str, option: str = "", **options: Any) -> None:
        names = flags.split()
        dest = f"option_{option or names[0][2:].replace('-', '_')}"
        group.add_argument(*names, dest=dest, default=argparse.SUPPRESS, help=help, **options)

    def comparable(flag: str, parse: Any, metavar: str, help: str) -> None:
        if several:
            add(flag, help, type=_listed(parse), action="extend", metavar=f"{metavar},...")
        else:
            add(flag, help, type=parse, metavar=metavar)

    comparable(
        "--strategy",
        str,
        "NAME",
        "hybrid (the default), window, hierarchical, "
        "sentence, parent_child, adaptive, semantic, recursive, fixed or delimiter",
    )
    comparable("--size", _integer, "N", "the limit, in --unit")
    comparable("--overlap", _overlap, "N", "a number of units, or a share of the size such as 0.1")
    add("--unit", "words, chars, approx-tokens or tokens", metavar="UNIT")
    tokenizers = "a tiktoken encoding or model, hf:ORG/MODEL, or a tokenizer.json"
    add("--tokenizer", tokenizers, metavar="NAME")
    add("--heading-level", "the deepest heading that starts a section", **number)
    add("--prefix", "put the headings before each body", **switch)
    example = r"in their place, such as '{metadata.product}: {section}\n\n'"
    add("--prefix-template", example, "prefix", **text)
    add("--slug", "whose anchors: github (the default), mkdocs or vitepress", metavar="RULE")
    add("--page-marker", "the whole line that stands between pages", metavar="REGEX")
    usual = "number the pages by the markers that converters usually write"
    add("--pages", usual, "page_marker", action="store_const", const=True)
    add("--no-pages", "look for no page marker", "page_marker", action="store_const", const=False)
    add("--keywords", "keywords to extract for each chunk", **number)
    comparable(
        "--markup",
        str,
        "MODE",
        "clean, for what a reader sees (the default); keep; or, for window, strip to plain words",
    )
    for flag, effect in _SWITCHES.items():
        add(flag, effect, **switch)
    add("--stable", "hybrid, parent_child: cuts that survive edits", **switch)
    add(
        "--embed", "semantic, and an index's vectors: hf:ORG/MODEL or openai:MODEL", metavar="MODEL"
    )
    add("--min-size", "hybrid, adaptive: join smaller sections", **number)
    add("--parent-size", "parent_child: the parents' limit", **number)
    for flags, use in _LITERALS.items():
        add(flags, rf"{use}; \n, \t and \f work", action="append", **text)


def _add_evaluation(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("docs", metavar="DOCS", help="a folder of documents, or one file")
    add(
        "questions",
        metavar="QUESTIONS",
        help="JSON Lines or CSV, with evidence as quotations or offsets",
    )
    add("--retriever", choices=("bm25", "dense", "fused"), default="bm25", help="default: bm25")
    add("--model", metavar="NAME", help="a sentence-transformers model (default: all-MiniLM-L6-v2)")
    _add_prefixes(add)
    _add_rerank(parser)
    add("--language", default="english", help="for BM25's stemmer (default: english)")
    add(
        "--budget",
        type=_positive,
        default=1000,
        metavar="N",
        help="text retrieved for each question (default: 1000)",
    )
    add(
        "--budget-unit",
        choices=("tokens", "approx-tokens", "words", "chars"),
        help="default: tokens if a setting counts them, else approx-tokens",
    )
    add(
        "--cache",
        metavar="DIR",
        help="for embeddings (default: streamchunk in the user's cache folder)",
    )
    add("--save-best", metavar="FILE", help="write the best setting as JSON, for --config")


def _add_prefixes(add: Callable[..., object]) -> None:
    add("--query-prefix", metavar="TEXT", help="embedded before each question, as E5's 'query: '")
    add("--passage-prefix", metavar="TEXT", help="and before each chunk, as E5's 'passage: '")


def _add_rerank(parser: argparse.ArgumentParser) -> None:
    use = "reorder the best hits with a cross-encoder"
    parser.add_argument("--rerank", nargs="?", const=True, default=False, metavar="MODEL", help=use)


def chunker_flags(arguments: argparse.Namespace) -> dict[str, Any]:
    given = vars(arguments).items()
    return {
        name.removeprefix("option_"): value for name, value in given if name.startswith("option_")
    }


def _integer(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a whole number, not {text!r}") from None


def _positive(text: str) -> int:
    if (number := _integer(text)) < 1:
        raise argparse.ArgumentTypeError(f"expected at least 1, not {text!r}")
    return number


def _overlap(text: str) -> int | float:
    try:
        return int(text) if text.lstrip("-").isdecimal() else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"expected a number such as 30 or 0.1, not {text!r}"
        ) from None


def _listed(parse: Any) -> Any:
    return lambda text: [parse(part.strip()) for part in text.split(",")]


def _tokenizer_and_limit(text: str) -> tuple[str, int]:
    tokenizer, _, limit = text.rpartition(":")
    if not tokenizer or not limit.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a form such as cl100k_base:512, not {text!r}")
    return tokenizer, _positive(limit)


def _title_from(text: str) -> str | bool:
    if text not in ("name", "path", ""):
        raise argparse.ArgumentTypeError(f"expected name, path or '', not {text!r}")
    return text or False


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    return key, value


def _pair_or_none(text: str) -> tuple[str, str] | None:
    return _pair(text) if text else None


def _unescaped(text: str) -> str:
    parts = text.split("\\\\")
    return "\\".join(
        p.replace("\\n", "\n").replace("\\t", "\t").replace("\\f", "\f") for p in parts
    )
