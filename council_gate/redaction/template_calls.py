"""Whether an expression of Helm, Jinja or ERB hands a value to something that might run it.

Any helper of the project's own could, so only the calls that are listed here are harmless.
"""

import re

from council_gate.redaction.expressions import STRING

_PICKS = r"d|default|coalesce|ternary|required|mandatory|fetch|get|dig|index|presence|first|last"
_COMPARES = (
    r"eq|ne|lt|le|gt|ge|empty|has|hasKey|contains|true|false|nil|(?:present|blank|empty|nil|key)\?"
)
_FORMATS = (
    r"s?quote|printf?|format|n?indent|trim\w*|strip|chomp|trunc|lower|upper|(?:up|down)case"
    r"|(?:regex_)?replace|tr|join|split(?:List)?|list|dict|int|bool|string|inspect|dump"
    r"|(?:to|from)_?(?i:s|i|string|json|yaml)"
)
_ENCODES = (
    r"b64(?:enc|dec)(?:ode)?|url(?:encode|query)|sha\d+sum|password_hash|htpasswd|yaml_encode"
)
_DRAWS = r"rand(?:Alpha|AlphaNum|Ascii|Numeric)"
_HARMLESS = f"{_PICKS}|{_COMPARES}|{_FORMATS}|{_ENCODES}|{_DRAWS}"

# Whether these run a value turns on their arguments.
_STORE = r"(?:\w+\.)*(?:env|vars|file|password|hashi_vault|aws_ssm|aws_secret)"
_ONLY_READS = (
    rf"""\blookup(?= "|\( *["']{_STORE}["'])|\bsalt\[["'](?:pillar|grains)\.get["']\]"""
    rf"|\b(?:include|template)(?= {STRING} [.$][\w.]*+)"
)
_OPENING_WORD = r"^(?:else )?(?:with|range|set|for|elif)\b|(?<![\w.])not\b"
_JOINING_WORD = r"(?<![\w.])(?:if|else|elsif|unless|then|end|and|or|in|is(?= +\w))\b"
_GO_FIELD = r"""(?<![\w)\]"])(?:\(++[.$][\w.]*+(?:\)\.[\w.]++)++|[.$][\w.]*+)(?!\()"""
# A method of Go starts with a capital.
_DATA_OF_A_RESULT = r"(?<=\))(?:\.[a-z]\w*+)++(?!\.|\s*\()"
_FIXED_KEY = r"""(?<=[\w)])\[(?:"|:\w+|\d+)\]"""

_NAME = r"[A-Za-z_]\w*+[?!]?+"
_TAKES_NOTHING = r"&?\.\w|::|: | *+(?:[)\]},|=]|!=|&&|\Z)| ++[-+*~?:<>]=? "
_CALL = rf"\b({_NAME})(?!{_TAKES_NOTHING})"
_FILTER = rf"(?<!\|)\| *+(?:\w+\.)*({_NAME})"
_METHOD_OF_A_VALUE = rf"""[)\]}}"] *+&?\. *+({_NAME})"""
_CALL_WITHOUT_A_NAME = r"[)\]] *+[(\[]|\. *+\(|<<|[(,] *+&|\b(?:_1|it)\b"


def may_run_a_value(code: str) -> bool:
    bare = re.sub(STRING, '"', re.sub(_ONLY_READS, "get", code[2:-2])).strip("-= ")
    forms, go_fields = [_CALL, _FILTER], 0
    if code.startswith("<%"):
        forms.append(_METHOD_OF_A_VALUE)
    else:
        bare, go_fields = re.subn(_GO_FIELD, '"', re.sub(_DATA_OF_A_RESULT, "", bare))
    bare = re.sub(_JOINING_WORD, ",", re.sub(f"{_OPENING_WORD}|{_FIXED_KEY}", "", bare))
    # Go parts its arguments by spaces alone, as in `or (a) (b)`.
    if not go_fields and re.search(_CALL_WITHOUT_A_NAME, bare):
        return True
    called = (name for form in forms for name in re.findall(form, bare))
    return not all(re.fullmatch(_HARMLESS, name) for name in called)
