"""One small project in each language that has a parser.

`home` declares NAME, whose body holds BODY between the lines that name `opening` and `closing`.
`user` calls `order_total(cart)`, and `helper` declares `round_cents`.
"""

from typing import NamedTuple


class Project(NamedTuple):
    home: str
    user: str
    helper: str
    files: dict[str, str]

    def base(self):
        return self.files | self.edit()

    def edit(self, name="order_total", more="", code="step(0)"):
        """The home file, with another name, a further parameter or another statement."""
        text = self.files[self.home]
        indent = next(line for line in text.splitlines() if "BODY" in line).partition("BODY")[0]
        end = "" if self.home.endswith((".py", ".go", ".rb")) else ";"
        steps = [f"step({n})" for n in range(1, 11)]
        body = ["opening()", *steps[:5], code, *steps[5:], "closing()"]
        text = text.replace("BODY", f"{end}\n{indent}".join(body) + end)
        return {self.home: text.replace("NAME", name).replace("MORE", more)}


def _project(home, home_text, user, user_text, helper, helper_text):
    return Project(home, user, helper, {home: home_text, user: user_text, helper: helper_text})


def _script(suffix, typed, shown):
    return _project(
        f"src/prices.{suffix}",
        "import { round_cents } from './money';\n\nexport class Prices {\n"
        f"  static NAME(items{typed}MORE) {{\n    BODY\n  }}\n\n"
        "  other() {\n    unrelated();\n  }\n}\n",
        f"web/cart.{suffix}",
        "import { Prices } from '../src/prices';\n\n"
        f"export const show = (cart{typed}) => {{\n  return {shown};\n}};\n",
        f"src/money.{suffix}",
        f"export function round_cents(n{typed}) {{\n  return half_even(n);\n}}\n",
    )


def _managed(suffix, brace):
    return _project(
        f"shop/Prices.{suffix}",
        f"public class Prices{brace}\n    public static int NAME(List<Item> itemsMORE){brace}\n"
        "        BODY\n    }\n\n    void other() {\n        unrelated();\n    }\n}\n",
        f"web/Cart.{suffix}",
        "class Cart {\n    int show() {\n        return Prices.order_total(cart);\n    }\n}\n",
        f"shop/Money.{suffix}",
        "class Money {\n    static int round_cents(int n) {\n        return half_even(n);\n"
        "    }\n}\n",
    )


def _native(suffix, head):
    return _project(
        f"src/prices.{suffix}",
        f'#include "money.h"\n\n{head}NAME(struct item *itemsMORE)\n{{\n    BODY\n}}\n\n'
        "void other(void) {\n    unrelated();\n}\n",
        f"web/cart.{suffix}",
        '#include "prices.h"\n\nint show(void) {\n    return order_total(cart);\n}\n',
        f"lib/money.{suffix}",
        "int round_cents(int n) {\n    return half_even(n);\n}\n",
    )


PROJECTS = {
    "python": _project(
        "shop/prices.py",
        "from shop.money import round_cents\n\n\ndef NAME(itemsMORE):\n    BODY\n\n\n"
        "def other():\n    unrelated()\n",
        "web/cart.py",
        "from shop import prices\n\n\ndef show(cart):\n    return prices.order_total(cart)\n",
        "shop/money.py",
        "def round_cents(n):\n    return half_even(n)\n",
    ),
    "javascript": _script("js", "", "Prices.order_total(cart)"),
    "typescript": _script("ts", ": Item[]", "Prices.order_total(cart)"),
    "tsx": _script("tsx", ": Item[]", "<b>{Prices.order_total(cart)}</b>"),
    "go": _project(
        "shop/prices.go",
        "package shop\n\nfunc (s *Shop) NAME(items []ItemMORE) int {\n\tBODY\n}\n\n"
        "func other() {\n\tunrelated()\n}\n",
        "shop/cart.go",
        "package shop\n\nfunc show(s *Shop) int {\n\treturn s.order_total(cart)\n}\n",
        "shop/money.go",
        "package shop\n\nfunc round_cents(n int) int {\n\treturn half_even(n)\n}\n",
    ),
    "java": _managed("java", " {"),
    "rust": _project(
        "src/prices.rs",
        "use crate::money::round_cents;\n\nimpl Shop {\n"
        "    pub(crate) fn NAME(items: &[Item]MORE) {\n        BODY\n    }\n\n"
        "    fn other() {\n        unrelated();\n    }\n}\n",
        "src/cart.rs",
        "fn show() {\n    Shop::order_total(cart)\n}\n",
        "src/money.rs",
        "pub fn round_cents(n: i64) -> i64 {\n    half_even(n)\n}\n",
    ),
    "c": _native("c", "const char *"),
    "cpp": _native("cpp", "std::vector<int> Shop::"),
    "csharp": _managed("cs", "\n    {"),
    "php": _project(
        "src/Prices.php",
        "<?php\n\nclass Prices\n{\n    public static function NAME($itemsMORE)\n    {\n"
        "        BODY\n    }\n\n    function other()\n    {\n        unrelated();\n    }\n}\n",
        "app/Cart.php",
        "<?php\n\nclass Cart\n{\n    function show()\n    {\n"
        "        return Prices::order_total(cart);\n    }\n}\n",
        "src/money.php",
        "<?php\n\nfunction round_cents(int $n): int\n{\n    return half_even(n);\n}\n",
    ),
    "ruby": _project(
        "lib/prices.rb",
        "class Prices\n  def self.NAME(itemsMORE)\n    BODY\n  end\n\n"
        "  def other\n    unrelated\n  end\nend\n",
        "app/cart.rb",
        "class Cart\n  def show\n    Prices.order_total(cart)\n  end\nend\n",
        "lib/money.rb",
        "module Money\n  def round_cents(n)\n    half_even(n)\n  end\nend\n",
    ),
}
