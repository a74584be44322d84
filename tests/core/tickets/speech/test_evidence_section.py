from superagent.core.tickets.evidence_record import (
    ChangedTest,
    Evidence,
    Proof,
    ProofRequest,
    Remark,
    Screen,
    Verified,
)
from superagent.core.tickets.speech.evidence_section import findings, section
from superagent.markdown import to_html

HEAD = {"commit": "a" * 40, "base": "b" * 40}


def test_each_finding_is_one_line_that_names_its_commit():
    evidence = Evidence(
        **HEAD,
        verified=[
            Verified(command="lint", result="passed"),
            Verified(command="unit", result="failed", failing=list("1234567"), failing_on_base=["old"]),
            Verified(command="e2e", result="flaky", flaky=["login"]),
            Verified(command="slow", result="not_verified", remark=Remark.RAN_OUT_OF_TIME(seconds=5)),
        ],
        proof_request=ProofRequest(command="unit 1", tests=[]),
        proof=Proof(result="not_proven", remark=Remark.PASSES_ON_BASE()),
        changed_tests=[ChangedTest(path="a.py", is_removed=True), ChangedTest(path="b.py", lost=["test_b"])],
    )
    assert [line.split(maxsplit=1)[1] for line in findings(evidence)] == [
        "`lint` passed on aaaaaaa.",
        "`unit` failed on aaaaaaa. Failing: `1`, `2`, `3`, `4`, `5` and 2 more. Already failing: `old`.",
        "`e2e` is flaky on aaaaaaa: what failed once did not fail again. Flaky: `login`.",
        "`slow` is not verified on aaaaaaa. It did not end within 5 s.",
        "`unit 1` is no proof for aaaaaaa. It also succeeds without the fix.",
        "The change alters existing tests or their configuration: `a.py` (removed), `b.py` (removes `test_b`).",
    ]


def test_whatever_a_repository_or_a_worker_chose_stays_code():
    text = "`` ` <marquee>|[link](https://example.com)\n````\n\n# <marquee>`"
    evidence = Evidence(
        **HEAD,
        verified=[Verified(command=text, result="failed", failing=[text], output=text)],
        proof_request=ProofRequest(command=text, tests=[text]),
        proof=Proof(result="proven", output=text),
        screens=[Screen(page=text, before="", after="after.png")],
        changed_tests=[ChangedTest(path=text, lost=[text])] * 6,
    )
    page = to_html(section(evidence, "https://example.com/{name}"))
    assert [tag for tag in ("<marquee", "<a ", "<h1") if tag in page] == []
    assert (page.count("<img "), page.endswith("<hr />\n")) == (1, True)
