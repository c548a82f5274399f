"""Prints what the three reports in a folder say of each finding."""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree

sys.stdout.reconfigure(encoding="utf-8")
folder = Path(sys.argv[1])
suite = ElementTree.parse(folder / "junit.xml").find("testsuite")
for key, path in (("tests", "testcase"), ("failures", "*/failure"), ("skipped", "*/skipped")):
    assert int(suite.get(key)) == len(suite.findall(path)), key
for case in suite.iter("testcase"):
    print(f"case {case.get('name')}: {case[0].tag.replace('system-out', 'passed')}")
for line in (folder / "summary.md").read_text("utf-8").splitlines():
    if re.match(r"\| \**(new|known|fixed|returned)", line):
        print("markdown", line)
page = (folder / "report.html").read_text("utf-8")
for name, is_open, body in re.findall(r'id="(finding-\w+)"( open)?(.*?)</details>', page, re.S):
    print(name, "open" if is_open else "closed")
    rows = re.findall(r'"tight">([^<]*).*?"badge \w+">([^<]*)', body)
    print("versions", ", ".join(" ".join(row) for row in rows))
