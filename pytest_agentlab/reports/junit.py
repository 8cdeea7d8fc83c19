"""JUnit XML, in which a lab that nobody has started is skipped rather than failed."""

import re
from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pytest_agentlab.basics.results import LabResult
from pytest_agentlab.basics.text import printable


def junit(labs: Sequence[LabResult]) -> bytes:
    root = Element("testsuites")
    for lab in labs:
        suite, counts = SubElement(root, "testsuite", name=_xml(lab.id)), Counter[str]()
        properties = SubElement(suite, "properties")
        for name, value in {"score": lab.score, "max_score": lab.max_score}.items():
            SubElement(properties, "property", name=name, value=str(value))
        for task in lab.tasks:
            for check in task.checks:
                group = _xml(f"{lab.id}.{task.id}")
                case = SubElement(suite, "testcase", classname=group, name=_xml(check.title))
                if check.status == "passed":
                    continue
                kind = "error" if check.status == "error" else "failure"
                kind = kind if lab.started and check.status != "not_run" else "skipped"
                counts[kind] += 1
                text = _xml(check.explanation)
                SubElement(case, kind, message=text.partition("\n")[0]).text = text
        suite.set("tests", str(len(lab.checks)))
        for name, kind in {"failures": "failure", "errors": "error", "skipped": "skipped"}.items():
            suite.set(name, str(counts[kind]))
    indent(root)
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document


def _xml(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
