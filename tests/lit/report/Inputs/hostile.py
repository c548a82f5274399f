"""`plant FOLDER` puts hostile text wherever a store holds text, and `check FOLDER PAGE` looks."""

import json
import re
import sqlite3
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

LINES = [
    "\"'></pre></title></svg><evil onload=1><script>document.write('<evil>')</script>",
    "]]><!-- &amp; ` | [evil](javascript:1)",
    "```",
    "# evil <img src=evil>",
]
TEXT = "\n".join(LINES)
BYTES = TEXT.encode() + b"\n\x1b[31m\x01\xff\xc0\xef\xbf\xbf\xe2\x80\xae\r"
ELEMENTS = """a b body br circle code details div figcaption figure g h1 h2 h4 head header html i
meta nav p path pre rect span style summary svg table tbody td text th title tr"""


def plant(folder):
    store = sqlite3.connect(folder / "store.sqlite")
    store.execute("UPDATE nights SET target = ?1, version = ?1, started = ?1", [BYTES])
    store.execute("UPDATE nights SET git_commit = ?1, faults = ?1", [BYTES])
    store.execute("UPDATE nights SET target = ?", [TEXT])
    for topic in ("verdicts", "unjudged", "coverage"):
        store.execute("INSERT INTO counts VALUES (1, ?, ?, 1)", [topic, BYTES])
    pictures = [
        json.dumps({"buffer": TEXT, "shape": [2, 4], "wrong": 3, "runs": [[1, 2], [7, 1]]}),
        json.dumps({"buffer": "o", "shape": [2], "wrong": 1, "runs": [[1, 2**62]]}),
        TEXT,
    ]
    for number, cells in enumerate(pictures):
        store.execute(
            "INSERT INTO findings (id, target, cells, verdict, blame, report, program, known_bug, "
            "known_link) VALUES (?1, ?2, ?3, ?4, ?4, ?4, ?4, ?4, 'javascript:1')",
            [f"{TEXT}{number}", TEXT, cells, BYTES],
        )
        store.execute("INSERT INTO states VALUES (?, 1, 'new', 1, 0)", [f"{TEXT}{number}"])
    store.commit()
    store.close()


class Page(HTMLParser):
    text = ""
    pictures = 0

    def handle_starttag(self, tag, attributes):
        assert tag in ELEMENTS.split(), tag
        for name, value in attributes:
            assert name != "src" and not name.startswith("on"), name
            assert name != "href" or value.startswith("#"), value
            self.pictures += value == "The wrong cells"

    def handle_data(self, data):
        self.text += data


def check(folder, name):
    page = Page()
    page.feed((folder / name).read_text("utf-8"))
    assert page.text.count(TEXT) > 10 and page.pictures == 1
    assert not re.search("[\x01\x1b\u202e]", page.text)

    failures = ElementTree.parse(folder / "junit.xml").findall(".//failure")
    assert len(failures) == 3 and all(TEXT in failure.text for failure in failures)

    markdown = (folder / "summary.md").read_text("utf-8")
    assert TEXT in markdown
    prose = re.sub(r"^(`{3,})\w*\n.*?^\1`*$", "", markdown, flags=re.S | re.M)
    assert {line.count("|") for line in prose.splitlines()} == {0, 4, 7}
    assert "evil" not in re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", prose)


{"plant": plant, "check": check}[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
