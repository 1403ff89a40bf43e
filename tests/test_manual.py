import re
import shlex
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_commands_parse_and_its_links_lead_somewhere(page):
    text = page.read_text().replace("\\\n", " ")
    for line in re.findall(r"^ *(?:basalt-arena|python manage\.py) (.+)$", text, re.MULTILINE):
        name, *words = shlex.split(re.split(r" [|>&]", line)[0], comments=True)
        load_command_class(get_commands()[name], name).create_parser("", name).parse_args(words)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)
