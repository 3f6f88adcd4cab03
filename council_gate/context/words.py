"""Which names are worth looking up."""

import re
from collections.abc import Container

from council_gate.context.languages import language_of
from council_gate.diff.names import stem

_COMMON = """
    add all any append apply args as_ref as_str assert async await bool build call catch class
    clear clone close collect const contains copy count create data decode default delete dict
    each else empty encode end equals err error errorf exists expect extend false filter find
    float for foreach format from func function get getattr hash hashcode id if index info init
    insert int into is_empty isempty isinstance items iter join key keys len length let list load
    log lower main make map match max min name new next nil none not null object ok open parse
    path pop print println printf push put range read remove replace require result return run
    save self send set setup size sizeof slice some sort sorted split sprintf start stop str
    string strip sum super test text then this to_s to_string tostring true tuple type unwrap
    update value values void while write
"""
COMMON = frozenset(_COMMON.split())


def is_common(name: str) -> bool:
    """So many things have this name that it alone identifies none."""
    return len(name) < 3 or name.lower() in COMMON or name.startswith("__")


def is_compound(name: str) -> bool:
    """Made of several words, so that it is neither prose nor likely to be shared by chance."""
    return bool(re.search(r"[^\W_]_+[^\W_]|[a-z\d][A-Z]", name))


def module_name(path: str) -> str:
    """The word by which other files import this one."""
    name, folders = stem(path), path.split("/")[:-1]
    language = language_of(path)
    if folders and language and re.fullmatch(language.package_file, name):
        name = folders[-1]
    return max(re.findall(r"\w+", name), key=len, default="")


def used_names(code: str, declared: Container[str]) -> list[str]:
    """What some code calls or its file declares, then types and constants, then attributes."""
    calls = re.findall(r"\b(\w++)[!?]?\(", code)
    # A callback has no brackets, nor have most calls in Ruby.
    own = [word for word in re.findall(r"\w+", code) if word in declared]
    others = [*re.findall(r"\b[A-Z]\w++", code), *re.findall(r"\.([a-z_]\w++)", code)]
    found = dict.fromkeys([*calls, *own, *others])
    return [name for name in found if not is_common(name)]


def cited_names(text: str) -> list[str]:
    """The names of code in a finding, which mixes prose with quotes."""
    quoted = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`]*`|\b\w++\(|\.\w+", text))))
    found = dict.fromkeys(re.findall(r"\w+", text))
    return [name for name in found if not is_common(name) and (name in quoted or is_compound(name))]
