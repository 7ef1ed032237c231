"""Tables of every type, as rows of cells. answers.py says how the server treats their words."""

from __future__ import annotations

from collections.abc import Callable

from acceptance.verdicts.answers import SPELLED
from acceptance.verdicts.generator.dice import Dice, Rule

Rows = list[list[str]]

_RARE = ("zzstopsuite", "zzbaretag")
_ENDINGS = [word for word in SPELLED if word.startswith(("zzstop", "zzignore"))]

RULES = {
    "spelled": Rule(
        "¦".join(word for word in SPELLED if word not in (*_RARE, *_ENDINGS)),
        "¦".join(word for word in _ENDINGS if word not in _RARE),
        "¦".join(_RARE),
    ),
    "answer": Rule("«value»¦«value»¦«number»¦«number»¦«word»¦true¦«spelled»"),
    "fixture": Rule(
        "kettle¦tea pot¦shop.Till¦!-TeaPot-!¦short",
        "TeaPot¦$a¦«word»¦«value»¦«spelled»¦tea pot.¦tea-pot 2¦a:b¦a$b¦comment¦listed¦script¦",
    ),
    "method": Rule(
        "echo¦echo¦echo it¦brew¦pour tea",
        "echo;¦echo.it¦Echo¦echo-it¦«word»¦«value»¦«spelled»¦echo é¦echo 2nd¦get fixture¦",
    ),
    "comparison": Rule(
        "<«number»¦>=«number»¦~=«number»¦«number»<_<«number»¦0<=_<=«number»¦=~/«pattern»/¦!=«number»",
        "> «number»¦_<«number»¦_ <= «number»¦=«number»¦!<«number»¦!>=«number»¦!~=«number»¦~=3.1¦"
        "~=3¦~=2.50¦<$a¦$a<_<100¦ 1 < _ <= 5¦5>_>1¦=~/$a/¦=~//¦=~/a¦=~/a/i¦!-=~/a|1/-!¦=>1¦"
        "EXCEPTION:=~/boom/¦EXCEPTION:¦EXCEPTION:«word»¦OOPS:=~/tea/¦glob:t*¦a:b¦[a, b]¦[]¦"
        "/__VOID__/¦$`«script»`¦$`«script»`¦<$`«script»`¦!-[1, [2, []], <b>]-!¦!-one\ntwo-!",
    ),
    "script": Rule("1+1¦'t'+'ea'¦5/2¦a¦total+1¦a.length", "none¦1+¦[1,2]¦null¦1==1¦0.1+0.2¦2*1.5"),
    "pattern": Rule(
        r"\d+¦^t.a$¦.*¦[a-m]+¦^\w+$¦\s¦a?b",
        r"(?i)TEA¦(?s)one.two¦one.two¦one$¦(?m)^two¦\bé¦\p{Alpha}¦\p{L}+¦\Q.\E¦(?<=t)e¦(?!t)ea¦"
        r"(.)\1¦[^\d]¦[\w&&[^a]]¦a++¦\d{2,}¦\.¦\/¦\u00e9¦\x41¦(?<n>a)¦^.$¦\h¦\R¦\Aa\z¦[]a]¦}¦]¦\-",
        r"(¦[a¦*¦a{¦\y¦\p{InGreek}¦(?x) a¦\G",
    ),
    "note": Rule("note¦#¦*¦", "NOTE¦# a¦*a¦!- note -!"),
    "check": Rule("check¦check¦check¦check not", "Check¦CHECK NOT¦verify¦check  not¦!- check-!"),
    "keyword": Rule("ensure¦reject¦show", "Ensure¦REJECT¦Show¦start"),
    "truth": Rule("true¦true¦false¦«answer»"),
    "script type": Rule(
        "script", "Script¦script:¦script:«fixture»¦verify script¦SCRIPT: kettle¦verify script:a"
    ),
    "decision type": Rule(
        "¦¦¦dt:¦ddt:¦baseline:",
        "decision:¦Dynamic Decision: ¦DT :¦:¦other:¦comment:¦dt::¦Baseline:",
    ),
    "query type": Rule(
        "query:¦ordered query:¦subset query:", "Query: ¦Ordered Query :¦subset  query:"
    ),
    "input": Rule("in¦size¦cup size", "#note¦«value»¦«spelled»¦in¦Set¦a.b¦«word»¦"),
    "output": Rule("echo?¦echo it?", "echo!¦echo ?¦?¦#echo?¦brew?¦«spelled»?¦«value»?¦echo??"),
    "field": Rule("id¦name¦size¦cup size", "#note¦«word»¦«value»¦id¦", "«spelled»"),
    "parameter": Rule(
        "@in¦@in¦@{in}¦@size¦@{size}x", "@inx¦@In¦@{in¦@@in¦@in@size¦''@in''¦@i¦@out"
    ),
    "alias": Rule("short¦listed", "tea pot¦kettle¦«word»"),
    "aliased": Rule("shop.Till¦long name", "query:¦query:till¦:till¦script¦script:till¦brew one¦:"),
    "as type": Rule("as query¦script¦as table", "AS Ordered Query¦dt:¦ask¦as¦comment¦ddt"),
}

# A scenario calls only those before it here, so that none calls itself.
_SCENARIOS = ["one", "two", "three", "four"]


class Tables:
    def __init__(self, dice: Dice) -> None:
        self._dice = dice

    def any(self) -> Rows:
        kinds: dict[Callable[[], Rows], int] = {
            self._script: 8,
            self._decision: 5,
            self._query: 4,
            self._table_table: 2,
            self.scenario: 2,
            self._scenario_as_decision: 3,
            self._declaration: 2,
        }
        return self._bent(self._dice.choices(list(kinds), list(kinds.values()))[0]())

    def scenario(self, level: int | None = None) -> Rows:
        dice = self._dice
        level = dice.randrange(len(_SCENARIOS)) if level is None else level
        name = f"brew {_SCENARIOS[level]}"
        headers = [f"{name}|in|with|size", f"{name} _ with _|in, size"]
        headers += [f"{name}|in|with|size||out?", f"{name} _ with _|in,size,out?"]
        if dice.odd():
            headers = [
                name,
                f"{name}|in",
                f"{name} _|in",
                f"{name}|size|with|in",
                f"{name}|i|with|in",
            ]
            headers += [f"{name} _ with _|in", f"{name} _ with _.|in,in", f"{name};|in|size"]
            headers += [f"{name} _ (with) _|in,size", f"{name}|in|with|cup size", f"{name}|in|with"]
            headers += [
                f"{name} with|in||size",
                f"{name}|In|with|size?",
                f"{name} _ «word» _|in,size",
            ]
        header = self._cells(f"scenario|{dice.choice(headers)}")
        body = [self._step(level, "«parameter»") for _ in range(dice.randint(0, 3))]
        if dice.chance(0.6):
            body.append(self._cells("$out=|echo|«parameter»"))
        return [header, *body]

    def _cells(self, template: str) -> list[str]:
        return [self._dice.text(cell) for cell in template.split("|")]

    def _expected(self, answer: str) -> str:
        others = ["«comparison»", "«comparison»", "«value»", ""]
        return answer if self._dice.chance(0.6) else self._dice.text(self._dice.choice(others))

    def _script(self) -> Rows:
        header = self._dice.choice(["", "|«fixture»", "|«fixture»", "|«fixture»|«value»|«value»"])
        steps = [self._step(len(_SCENARIOS), "«value»") for _ in range(self._dice.randint(1, 7))]
        return [self._cells(f"«script type»{header}"), *steps]

    def _step(self, level: int, argument: str) -> list[str]:
        dice = self._dice
        if level and dice.chance(0.25):
            name = f"brew {dice.choice(_SCENARIOS[:level])}"
            calls = [f"{name}|X|with|X", f"{name} X with X"]
            if dice.odd():
                calls = [name, f"{name}|X", f"{name} with;|X|X", f"{name.title()}|X|With|X|"]
                calls += [f"{name} X with X with X", f"check|{name}|X|with|X|X", f"{name} with|X"]
            return self._cells(dice.choice(calls).replace("X", argument))
        answer = dice.text(dice.choice([argument, "«answer»"]))
        action = self._cells(dice.choice(["«method»", "«method»", f"«method»|{argument}|and"]))
        if dice.odd():
            action = self._cells(f"echo|{argument}|in order;|{argument}")
        kind = dice.choices(["check", "keyword", "assign", "action", "other"], [5, 2, 2, 2, 1])[0]
        if kind == "check":
            return [dice.text("«check»"), *action, answer, self._expected(answer)]
        if kind == "assign":
            return [dice.text("«assign»"), *action, answer]
        if kind == "other":
            return self._cells(dice.choice(["«note»|«value»", f"start|«fixture»|{argument}"]))
        keyword = [dice.text("«keyword»")] if kind == "keyword" else []
        return [*keyword, *action, dice.text("«truth»")]

    def _decision(self) -> Rows:
        dice = self._dice
        header = self._cells("«decision type»«fixture»" + "|«value»" * dice.choice([0, 0, 1, 2]))
        inputs = [dice.text("«input»") for _ in range(dice.randint(0, 2))]
        outputs = [dice.text("«output»") for _ in range(dice.randint(not inputs, 2))]
        return [header, *self._examples(inputs, outputs)]

    def _scenario_as_decision(self) -> Rows:
        dice = self._dice
        name = f"brew {dice.choice(_SCENARIOS)}"
        header, inputs = f"{name} with", ["size", "in"]
        if dice.odd(2):
            headers = [f"{name}||with", f"{name} with|size|«value»", name, f"baseline:{name} with"]
            header = dice.choice([*headers, f"ddt:{name} with"])
            inputs = dice.choice([["in"], ["in", "in"], ["in", "#a"], ["In"], ["in", "other"]])
        outputs = dice.choice([[], ["out?"], ["out?", "out!"] if dice.odd() else []])
        return [self._cells(header), *self._examples(inputs, outputs)]

    def _examples(self, inputs: list[str], outputs: list[str]) -> Rows:
        dice = self._dice
        rows = [inputs + outputs]
        for _ in range(dice.randint(1, 4)):
            given = [dice.text("«answer»") for _ in inputs]
            answer = given[-1] if given else ""
            expected = (
                dice.text("«assign»") if dice.chance(0.12) else self._expected(answer)
                for _ in outputs
            )
            rows.append([*given, *expected])
        return [row[::-1] for row in rows] if dice.odd() else rows

    def _query(self) -> Rows:
        dice = self._dice
        header = self._cells("«query type»«fixture»" + "|«value»" * dice.choice([0, 0, 1]))
        fields = [dice.text("«field»") for _ in range(dice.randint(1, 3))]
        return [header, fields, *(self._data(len(fields)) for _ in range(dice.randint(0, 5)))]

    def _table_table(self) -> Rows:
        dice = self._dice
        header = self._cells("table:«fixture»" + "|«value»" * dice.choice([0, 0, 1]))
        rows = [self._data(dice.randint(1, 3)) for _ in range(dice.randint(0, 3))]
        if dice.odd(0.5):
            rows.insert(0, [dice.choice(["zznull", "zzthrow", "zzvoid", "zzsilent", "zzignore"])])
        return [header, *rows]

    def _data(self, width: int) -> list[str]:
        cells = ["«number»", "«word»", "«value»", "«comparison»", "«assign»", "«symbol»", ""]
        return [
            self._dice.text(cell)
            for cell in self._dice.choices(cells, [6, 4, 4, 2, 1, 1, 1], k=width)
        ]

    def _declaration(self) -> Rows:
        header, row = self._dice.choice(
            [
                ("import", "«fixture»"),
                ("Import|a", "shop.tea|b"),
                ("library", "«fixture»"),
                ("Library", "«fixture»|«value»"),
                ("comment", "«value»|«value»"),
                ("define alias", "«alias»|«aliased»"),
                ("define table type", "«alias»|«as type»"),
            ]
        )
        return [self._cells(header), *(self._cells(row) for _ in range(self._dice.randint(0, 3)))]

    def _bent(self, rows: Rows) -> Rows:
        """Sometimes a cell or a row too many or too few."""
        dice = self._dice
        row = dice.choice(rows)
        if dice.odd(0.2):
            row.append(dice.text("«value»"))
        elif dice.odd(0.05) and len(row) > 1:
            row.pop()
        elif dice.odd(0.1):
            del rows[dice.randint(1, 2) :]
        return rows
