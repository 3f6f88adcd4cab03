"""What differs between languages. Each is one row here, and modules.py finds what it imports.

The patterns find the lines that declare a name, far faster than a parser could. Each starts after
the indentation and captures the name. The parser then says where a declaration ends.
"""

from functools import lru_cache
from typing import NamedTuple

from council_gate.diff.names import PATHS_KEPT


class Language(NamedTuple):
    grammar: str
    """ast-grep's name for it. An unknown one would panic."""
    family: str
    """Languages of one family can call each other."""
    suffixes: str
    nodes: str
    """The grammar's kinds of node that are shown whole."""
    functions: tuple[str, ...]
    types: tuple[str, ...]
    values: tuple[str, ...] = ()
    field: str = r"(?:[\w<>\[\],.?*&]++[ \t]++)*?[*&:]*+(\w++)\??[ \t]*+(?:[:=;,{(]|$)"
    """A line of a type's body that declares a field or a variant."""
    constructor: str = ""
    """The method that callers reach by the name of its type."""
    bare_constructor: str = ""
    """A line that declares a constructor, if what it captures is the name of the type around it."""
    package_file: str = ""
    """A pattern for the stems of files that are imported by the name of their folder."""
    fence: str = ""
    """Opens and closes a string of several lines."""
    shared_scope: bool = True
    """A file sees what its neighbours declare without importing it by name."""
    imports: tuple[str, ...] = ()
    """Each captures a `module`, and perhaps its `alias`, its `names` or its `default` export."""
    imports_packages: bool = False
    """An import names a package, and code then takes `package.Name` from it."""
    separator: str = ""
    """Stands between a module and one inside it."""
    exports: str = ""
    """A statement that lets other files import a name, if they cannot without one."""
    dynamic: str = "(?!)"
    """A sign that a file may give names which it does not spell out."""


_TOP = r"(?<=\n)"
_WORDS = r"(?:[a-z]++ ++){0,5}?"
_NO_STATEMENT = (
    r"(?!(?:return|new|throw|else|if|for|foreach|while|switch|catch|case|await|yield|using|lock"
    r"|do|assert|typeof|sizeof|super|function|typedef)\b)"
)
_NO_OPEN_ATTRIBUTE = r"(?!(?:\[[^\]\n(]*+\] *+)*+\[)"
_RETURNS = _NO_OPEN_ATTRIBUTE + r"(?:[\w\[(][\w:<>,\[\]?.*&)]*+[ \t*&]++){1,12}?"
_SCOPED = r"(?:\w++(?:<[\w, ]*+>)?::)*+(\w++)(?:<[\w, ]*+>)? ?\("
_C_FUNCTIONS = (
    rf"{_NO_STATEMENT}{_RETURNS}{_SCOPED}",
    rf"{_NO_STATEMENT}(?:{_TOP}|(?=.*\{{$)){_SCOPED}",
)
_BARE_CONSTRUCTOR = r"(\w++) ?\("
_C_TYPES = (
    rf"{_WORDS}(?:class|struct|union|enum(?: class)?|namespace) ++(?:[A-Z_]++ (?=\w))?(\w++)"
    r"(?= *+(?:final|[:{<]|$))",
)
_C_VALUES = (
    r"# *+define ++(\w++)",
    rf"(?:{_TOP}\}} *+|typedef [^;(\n]*[ *])(\w++);",
    r"typedef [^;(\n]*?(?:[ *]|\(\*?)(\w++)(?:\) ?)?\((?!\*)",
    rf"{_TOP}{_RETURNS}(\w++)(?:\[\w*+\])? *+=",
)
_C_NODES = "function_definition struct_specifier enum_specifier preproc_function_def preproc_def"
_CLASS = (rf"{_WORDS}(?:class|@?interface|enum|record(?: struct| class)?|struct) ++(\w++)",)
_CONSTANT = (rf"{_WORDS}(?:static final|static readonly|const) [^=(\n]*?(\w++) *+=",)

_ANNOTATIONS = rf"(?:{_WORDS}@(?!interface)[\w.]++(?:\([^()\n]*+\))? ++){{0,4}}+"
_PUB = r"(?:pub\([\w: ]++\) )?"

_MIXIN = r"(?:[^=\n]++=> )?"
_QUOTED_MODULE = r"""['"](?P<module>[^'"\n]++)['"]"""

_JAVASCRIPT = Language(
    "javascript",
    "javascript",
    "js jsx mjs cjs",
    "function_declaration generator_function_declaration function_expression arrow_function "
    "method_definition lexical_declaration",
    functions=(
        rf"{_WORDS}function[ *]++(\w++)",
        rf"{_WORDS}(?:\w++\.)*+(\w++)(?:: [\w.<>]++)? *+[=:] *+(?:async *+)?"
        r"(?:function\b|\w++ *+=>|<$|(?:<.*>)?\((?:.*=>|\{?$))",
        rf"{_WORDS}{_NO_STATEMENT}[*#]?(\w++)(?:<.*>)? ?\("
        r"(?:(?:[^()\n]++|\([^()\n]*+\))*+\)(?::.*<$|(?::.*)? *+\{)|(?:\w++\??: )?\{?$)",
        rf"{_WORDS}{_NO_STATEMENT}#?([a-z_]\w*+)<$",
    ),
    types=(
        rf"{_WORDS}(?:class|interface|enum|namespace|type) ++(\w++)(?= *+[<={{ei]|$)",
        rf"(?:module\.exports =|export default) {_MIXIN}class (?!extends)(\w++)",
        rf"{_WORDS}(?:\w++\.)*+(\w++) = {_MIXIN}class\b",
    ),
    values=(rf"{_TOP}{_WORDS}(?:const|let|var) ++(\w++)",),
    constructor="constructor",
    package_file="index",
    fence="`",
    shared_scope=False,
    imports=(
        r"(?:import|export) ?(?:type )?(?:(?P<default>[\w$]++),? ?)?"
        rf"(?P<names>\{{[^{{}}]{{0,4000}}+\}}|\*)?\s*+from ?{_QUOTED_MODULE}",
        rf"import (?:\* as (?P<alias>[\w$]++) from )?{_QUOTED_MODULE}",
        r"(?:const|let|var) (?:(?P<alias>[\w$]++)|(?P<names>\{[^{}]{0,4000}+\})) = "
        rf"require\({_QUOTED_MODULE}\)(?!\.|\()",
    ),
    exports=r"(?m)^[ \t]*+export (?:(?:type |const |let )?\{[^}]{0,20000}+|.*)",
    dynamic=r"\bexports\b|export =|export \*|declare module",
)
_TYPESCRIPT = _JAVASCRIPT._replace(
    grammar="typescript",
    suffixes="ts mts cts",
    nodes=f"{_JAVASCRIPT.nodes} interface_declaration type_alias_declaration enum_declaration",
)
_C = Language("c", "c", "c", _C_NODES, _C_FUNCTIONS, _C_TYPES, _C_VALUES)

LANGUAGES = (
    Language(
        "python",
        "python",
        "py pyi",
        "function_definition",
        functions=(r"(?:async )?def (\w++)",),
        types=(r"class (\w++)",),
        values=(rf"{_TOP}(\w++)(?::[^=\n]++)? *+=",),
        constructor="__init__",
        package_file="__init__",
        fence='"""',
        shared_scope=False,
        imports=(
            r"from (?P<module>[\w.]++) import (?P<names>\([^)]{0,4000}+|.*)",
            r"import (?P<module>[\w.]++)(?: as (?P<alias>\w++))?",
        ),
        separator=".",
        dynamic=r"(?m)^def __getattr__|globals\(\)|sys\.modules|__path__",
    ),
    _JAVASCRIPT,
    _TYPESCRIPT,
    _TYPESCRIPT._replace(grammar="tsx", suffixes="tsx"),
    Language(
        "go",
        "go",
        "go",
        "function_declaration method_declaration func_literal type_declaration var_declaration",
        functions=(r"func (?:\([^)\n]*+\) *+)?(\w++)",),
        types=(r"type (\w++)",),
        values=(rf"{_TOP}(?:var|const) (\w++)", r"(?<=\n\t)([A-Z]\w*+)(?: ++[\w.]++)? ++= "),
        field=r"(\w++)",
        package_file=".*",
        fence="`",
        imports=(r'(?:import )?(?:(?P<alias>\w++) )?"(?P<module>[\w.-]++/[\w./-]++)"(?: //|$)',),
        imports_packages=True,
    ),
    Language(
        "java",
        "java",
        "java",
        "method_declaration constructor_declaration",
        functions=tuple(
            _ANNOTATIONS + pattern
            for pattern in (rf"{_WORDS}<.*> {_RETURNS}{_SCOPED}", *_C_FUNCTIONS)
        ),
        types=tuple(_ANNOTATIONS + pattern for pattern in _CLASS),
        values=_CONSTANT,
        bare_constructor=_BARE_CONSTRUCTOR,
        fence='"""',
        imports=(r"import (?:static )?(?P<module>[\w.]+)\.(?P<names>\w++|\*);",),
        separator=".",
    ),
    Language(
        "rust",
        "rust",
        "rs",
        "function_item function_signature_item struct_item enum_item macro_definition",
        functions=(rf'{_PUB}{_WORDS}(?:"C" )?(?:fn|macro_rules!) (\w++)',),
        types=(
            rf"{_PUB}{_WORDS}(?:struct|enum|trait|union|type|mod) (\w++)",
            r"impl(?:<.*?>)? (?:.* for )?(\w++)",
        ),
        values=(rf"{_PUB}{_WORDS}(?:const|static) (\w++):",),
        package_file="mod",
        shared_scope=False,
        imports=(
            r"(?:pub(?:\(\w++\))? )?use (?P<module>\w++(?:::\w++)*)::"
            r"(?P<names>\{[^;]{0,4000}+|[\w *]++);",
            r"(?:pub )?use (?P<module>)(?P<names>\{[^;]{0,4000}+);",
        ),
        separator="::",
        dynamic=r"(?m)^(?:[\w:]++!|#\[(?!cfg|test))",
    ),
    _C,
    _C._replace(
        grammar="cpp", suffixes="h cc cpp cxx hh hpp hxx", bare_constructor=_BARE_CONSTRUCTOR
    ),
    Language(
        "csharp",
        "csharp",
        "cs",
        "method_declaration constructor_declaration local_function_statement property_declaration",
        functions=(
            *_C_FUNCTIONS,
            rf"{_NO_STATEMENT}{_RETURNS}(?:\w++(?:<[\w, ?<>]*+)?\.)++{_SCOPED}",
        ),
        types=_CLASS,
        values=_CONSTANT,
        bare_constructor=_BARE_CONSTRUCTOR,
        fence='"""',
    ),
    Language(
        "php",
        "php",
        "php",
        "function_definition method_declaration anonymous_function",
        functions=(rf"{_WORDS}function &?(\w++)",),
        types=(rf"{_WORDS}(?:class|interface|enum|trait) ++(\w++)",),
        values=(rf"{_WORDS}const (?:\w++ )?(\w++) *+=",),
        constructor="__construct",
    ),
    Language(
        "ruby",
        "ruby",
        "rb rake",
        "method singleton_method do_block",
        functions=(rf"{_WORDS}def (?:self\.)?(\w++)",),
        types=(r"(?:class|module) (?:\w++::)*+(\w++)",),
        values=(r"([A-Z]\w*+) *+= ",),
        constructor="initialize",
        imports=(rf"""{_TOP}require_relative ['"](?P<module>[\w./-]++)['"]""",),
    ),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}


_DATA = (".json", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".xml", ".csv", ".snap", ".properties")


def is_data(path: str) -> bool:
    return path.lower().endswith(_DATA)


def language_of(path: str) -> Language | None:
    _, dot, suffix = path.rpartition(".")
    return _BY_SUFFIX.get(suffix.lower()) if dot else None


@lru_cache(PATHS_KEPT)
def family_of(path: str) -> str:
    language = language_of(path)
    return language.family if language else ""
