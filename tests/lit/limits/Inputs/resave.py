"""`resave.py FILE COMMENT` saves a text again as people do, into the folder "saved as"."""

import sys
from pathlib import Path


def variants(text: str, comment: str) -> dict[str, bytes]:
    note = f"{comment} café, Größe\n" if comment else ""
    return {
        "crlf": text.replace("\n", "\r\n").encode(),
        "mark": text.encode("utf-8-sig"),
        "utf-16 le": ("\ufeff" + note + text).encode("utf-16-le"),
        "utf-16 be": ("\ufeff" + note + text).encode("utf-16-be"),
        "tabs": text.replace("  ", "\t").encode(),
        "no final newline": text.rstrip().encode(),
        "accents": (note + text).encode(),
        "latin-1": (note + text).encode("latin-1"),
        "fence": f"\n```text\n{text}```\n".encode(),
        "tildes": f"~~~\r\n{text}~~~".encode("utf-8-sig"),
    }


original = Path(sys.argv[1])
folder = Path("saved as")
folder.mkdir(exist_ok=True)
for name, contents in variants(original.read_text(), sys.argv[2]).items():
    (folder / f"{name}{original.suffix}").write_bytes(contents)
