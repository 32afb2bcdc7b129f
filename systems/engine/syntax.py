"""What a module's source says, whatever its layout and whichever Python reads it."""

import ast
import hashlib
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Syntax:
    digest: str
    #: What it imports, inside functions too, with the dots of a relative import.
    imports: frozenset[str]
    #: The names that it reads after a dot.
    attributes: frozenset[str]


@cache
def read_syntax(source: bytes) -> Syntax:
    """Raises `SyntaxError`. The output of `ast.dump` and `ast.unparse` changes with Python."""
    words: list[str] = []
    imports: set[str] = set()
    attributes: set[str] = set()

    def visit(node: object) -> None:
        if not isinstance(node, ast.AST):
            words.append(ascii(node))
            return
        if isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
            node.body = []
        elif isinstance(node, ast.JoinedStr):
            # Python 3.12 puts empty strings among the pieces of some f-strings.
            node.values = [piece for piece in node.values if getattr(piece, "value", None) != ""]
        elif isinstance(node, ast.Attribute):
            attributes.add(node.attr)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            imports.update(_imported(node))
        words.append(type(node).__name__)
        for name in node._fields:
            # A field that a later Python adds is empty in code that an earlier one can read.
            if (value := getattr(node, name, None)) is not None and value != []:
                words.append(name)
                for part in value if isinstance(value, list) else [value]:
                    visit(part)
        words.append(")")

    visit(ast.parse(source))
    digest = hashlib.sha256(" ".join(words).encode()).hexdigest()
    return Syntax(digest, frozenset(imports), frozenset(attributes))


def _imported(node: ast.Import | ast.ImportFrom) -> list[str]:
    """A name that is taken from a package may be a module too."""
    names = [alias.name for alias in node.names]
    if isinstance(node, ast.Import):
        return names
    module = "." * node.level + (node.module or "")
    return [module, *(module + "." * bool(node.module) + name for name in names)]
