"""Whether an expression of Helm, Jinja or ERB hands a value to something that might run it.

Any helper of the project's own could, so only the calls that are listed here are harmless.
"""

import re

from council_gate.redaction.expressions import STRING

_KEYWORDS = r"if|else|elsif|elif|unless|then|end|and|or|not|in|is|with|range|set|for"
_PICKS = r"d|default|coalesce|ternary|required|mandatory|fetch|get|dig|index|presence|first|last"
_COMPARES = (
    r"eq|ne|lt|le|gt|ge|empty|hasKey|contains|true|false|nil|(?:present|blank|empty|nil|key)\?"
)
_FORMATS = (
    r"s?quote|printf?|format|n?indent|trim\w*|strip|chomp|trunc|lower|upper|(?:up|down)case"
    r"|replace|tr|join|split(?:List)?|list|dict|int|bool|string|inspect|dump"
    r"|(?:to|from)_?(?i:s|i|string|json|yaml)"
)
_ENCODES = r"b64(?:enc|dec)(?:ode)?|url(?:encode|query)|sha\d+sum|password_hash|htpasswd"
_DRAWS = r"rand(?:Alpha|AlphaNum|Ascii|Numeric)"
_HARMLESS = f"{_KEYWORDS}|{_PICKS}|{_COMPARES}|{_FORMATS}|{_ENCODES}|{_DRAWS}"

# Whether these run a value turns on their arguments.
_STORE = r"(?:\w+\.)*(?:env|vars|file|password|hashi_vault|aws_ssm|aws_secret)"
_ONLY_READS = (
    rf"""\blookup(?= "|\( *["']{_STORE}["'])|\bsalt\[["'](?:pillar|grains)\.get["']\]"""
    rf"|\b(?:include|template)(?= {STRING} [.$][\w.]*+)"
)
_GO_FIELD = r"""(?<![\w)\]"])[.$][\w.]*+(?!\()"""
_FIXED_KEY = r"""(?<=[\w)])\[(?:"|:\w+|\d+)\]"""
_NAME = r"[A-Za-z_]\w*+[?!]?+"
_TAKES_NOTHING = rf"&?\.\w|::|: | *+(?:[)\]}},|=]|!=|&&|\Z)| ++(?:[-+*~?:<>]=? |(?:{_KEYWORDS})\b)"
_CALL = rf"\b({_NAME})(?!{_TAKES_NOTHING})"
_FILTER = rf"(?<!\|)\| *+(?:\w+\.)*({_NAME})"
_METHOD_OF_A_VALUE = rf"""[)\]}}"] *+&?\. *+({_NAME})"""
_CALL_WITHOUT_A_NAME = r"[)\]] *+[(\[]|\. *+\(|<<"


def may_run_a_value(code: str) -> bool:
    bare = re.sub(STRING, '"', re.sub(_ONLY_READS, "get", code[2:-2])).strip("-= ")
    bare, go_fields = (bare, 0) if code.startswith("<%") else re.subn(_GO_FIELD, '"', bare)
    bare = re.sub(_FIXED_KEY, "", bare)
    if not go_fields and re.search(_CALL_WITHOUT_A_NAME, bare):
        return True
    called = (re.findall(form, bare) for form in (_CALL, _FILTER, _METHOD_OF_A_VALUE))
    return not all(re.fullmatch(_HARMLESS, name) for names in called for name in names)
