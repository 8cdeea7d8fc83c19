"""The pages that `agentlab export site` writes. Their scripts are in `browser/page/`."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from pytest_agentlab.basics.course import HANDOUT, Lab
from pytest_agentlab.basics.language import spoken, translate
from pytest_agentlab.basics.results import LabResult
from pytest_agentlab.reports.html import page_template
from pytest_agentlab.reports.pictures import find_pictures

PAGE = "index.html"
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_FOLD = re.compile(r"<details>.*?</details>", re.DOTALL)


@dataclass(frozen=True)
class Site:
    """What the pages may refer to. Paths start at the site's folder."""

    paths: Collection[str]  # of the course's files
    assets: dict[str, str]  # the address of each script and style sheet
    runtime: dict[str, dict[str, object]]  # the path and the size of each file that Python needs


def course_page(site: Site, labs: list[tuple[Lab, LabResult]]) -> str:
    return _render("site_course.html", site, root="", labs=labs)


def lab_page(site: Site, lab: Lab, blank: LabResult) -> str:
    tasks = [task.id for task in blank.tasks]

    def html(markdown: str) -> Markup:
        return _html(_MARKDOWN.parse(markdown), lab, site)

    return _render(
        "site_lab.html",
        site,
        root="../../",
        lab=lab,
        blank=blank,
        stubs=[(lab.answer_name, lab.stub), *lab.module_stubs.items()],
        handout=_html(_handout(lab, tasks), lab, site),
        hints={task: [*map(html, lab.hints(task))] for task in tasks},
        pictures={each.name: html(translate(each.caption)) for each in find_pictures(lab)},
        has_demo=(lab.folder / "demo.py").exists(),
    )


def _render(name: str, site: Site, **rest: object) -> str:
    language = spoken().language.replace("_", "-")
    return page_template(name).render(language=language, **vars(site), **rest)


def _handout(lab: Lab, tasks: list[str]) -> list[Token]:
    """Without the tasks' hints, which the page gives one at a time. Each line keeps its number."""
    hints = {hint for task in tasks for hint in lab.hints(task)}

    def unless_hint(fold: re.Match[str]) -> str:
        return "\n" * fold[0].count("\n") if hints & {*lab.hints_in(fold[0])} else fold[0]

    sections = {task: section for task in tasks if (section := lab.section(task))}
    starts = {lab.handout.partition(text)[0].count("\n"): task for task, text in sections.items()}
    tokens = _MARKDOWN.parse(_FOLD.sub(unless_hint, lab.handout))
    for token, words in zip(tokens, tokens[1:], strict=False):
        if token.type == "heading_open" and token.map:
            token.attrs["id"] = re.sub(r"[^\w -]", "", words.content.lower()).replace(" ", "-")
            if task := starts.get(token.map[0]):
                token.attrs["data-section"] = task
    return tokens


def _html(tokens: list[Token], lab: Lab, site: Site) -> Markup:
    for link in (each for token in tokens for each in token.children or ()):
        if link.type == "link_open":
            link.attrs = _link(str(link.attrs["href"]), lab, site)
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def _link(address: str, lab: Lab, site: Site) -> dict[str, str | int | float]:
    """A handout leads to its lab's page, and a file that the site lacks leads nowhere."""
    parts = urlsplit(address)
    if address.startswith("#"):
        return {"href": address}
    path = posixpath.normpath(posixpath.join("labs", lab.id, unquote(parts.path)))
    if not parts.netloc and path in site.paths and re.fullmatch(rf"labs/[^/]+/{HANDOUT}", path):
        return {"href": address.replace(HANDOUT, PAGE)}
    if parts.scheme or parts.netloc or path in site.paths:
        return {"href": address, "target": "_blank", "rel": "noopener"}
    return {}
