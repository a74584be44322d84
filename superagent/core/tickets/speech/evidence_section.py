"""The host's section of a pull request. Whatever came from a repository or a worker stands in it as code.

Each finding names its commit, so a line that a person has edited, and that therefore stays, remains true.
"""

import textwrap
from collections.abc import Iterator, Sequence

from superagent.config.text import backticks_around, last, one_line
from superagent.core.effects import host_section
from superagent.core.tickets.evidence_record import ChangedTest, Evidence, ProofResult, Result, Verified

GOOD, BAD, DOUBT, NEUTRAL = "✅", "❌", "⚠️", "➖"
MOST_NAMED = 5
MOST_LISTED = 30
MOST_OUTPUTS = 4
LONGEST_CODE = 200
LONGEST_OUTPUT = 1500


def section(evidence: Evidence, pictures_url: str) -> str:
    """`pictures_url` is the address of the Screenshots, with `{name}` for each one's name. It may be empty."""
    paragraphs = ["\n".join(f"- {line}" for line in findings(evidence))]
    paragraphs += _screens(evidence, pictures_url)
    if details := list(_details(evidence)):
        paragraphs += ["<details><summary>Details</summary>", *details, "</details>"]
    return host_section.framed(f"at {evidence.commit[:7]}" if evidence.has_findings else "", paragraphs)


def findings(evidence: Evidence) -> Iterator[str]:
    """Yields one line for each finding."""
    head = evidence.commit[:7]
    if passed := [each.command for each in evidence.verified if each.result is Result.PASSED]:
        yield f"{GOOD} {', '.join(map(_code, passed))} passed on {head}."
    yield from (_about(each, head) for each in evidence.verified if each.result is not Result.PASSED)
    if evidence.why_nothing_ran:
        yield f"{NEUTRAL} {evidence.why_nothing_ran}"
    if evidence.proof and evidence.proof_request:
        command, remark = _code(evidence.proof_request.command), evidence.proof.remark
        yield {
            ProofResult.PROVEN: f"{GOOD} Proven: {command} fails without the fix, and passes on {head}. {remark}",
            ProofResult.NOT_PROVEN: f"{DOUBT} {command} is no proof for {head}. {remark}",
            ProofResult.INCONCLUSIVE: f"{DOUBT} The proof {command} is inconclusive for {head}. {remark}",
        }[evidence.proof.result].strip()
    if evidence.changed_tests:
        files = _some([_changed(each) for each in evidence.changed_tests], MOST_NAMED)
        yield f"{DOUBT} The change alters existing tests or their configuration: {files}."
    if evidence.why_no_screens:
        yield f"{DOUBT} Screens could not be taken. {evidence.why_no_screens}"


def new_failure_line(evidence: Evidence) -> str:
    commands = named([each.command for each in evidence.new_failures])
    return f"The host's own run of {commands} fails on {evidence.commit[:7]}." if commands else ""


def _about(verified: Verified, head: str) -> str:
    command = _code(verified.command)
    opening = {
        Result.FAILED: f"{BAD} {command} failed on {head}.",
        Result.FAILED_ON_BASE: f"{DOUBT} {command} fails on {head}, as it already does on the base.",
        Result.FLAKY: f"{DOUBT} {command} is flaky on {head}: what failed once did not fail again.",
        Result.NOT_VERIFIED: f"{DOUBT} {command} is not verified on {head}.",
    }[verified.result]
    tests = {"Failing": verified.failing, "Already failing": verified.failing_on_base, "Flaky": verified.flaky}
    lists = [f"{label}: {named(names)}." for label, names in tests.items() if names]
    return " ".join(filter(None, [opening, verified.remark, *lists]))


def _changed(test: ChangedTest) -> str:
    if test.is_removed:
        return f"{_code(test.path)} (removed)"
    return f"{_code(test.path)} (removes {named(test.lost, 2)})" if test.lost else _code(test.path)


def _screens(evidence: Evidence, pictures_url: str) -> Iterator[str]:
    def picture(label: str, name: str) -> str:
        return f"![{label}]({pictures_url.replace('{name}', name)})" if name else "The base could not be captured."

    if evidence.screens and not pictures_url:
        yield "The screens could not be stored in this repository. The team's panel has them."
        return
    for screen in evidence.screens:
        answer = f" answers with status {screen.status}" if screen.status >= 400 else ""
        same = " (no visible change)" if screen.before == screen.after else ""
        yield f"The page {_code(screen.page)}{answer}{same}:"
        heads = f"| Before, on {evidence.base[:7]} | After, on {evidence.commit[:7]} |"
        yield f"{heads}\n|---|---|\n| {picture('Before', screen.before)} | {picture('After', screen.after)} |"


def _details(evidence: Evidence) -> Iterator[str]:
    if (proof := evidence.proof) and (request := evidence.proof_request):
        added = f"plus only {named(request.tests, MOST_LISTED)}" if request.tests else "as it is"
        yield f"The proof compares {evidence.commit[:7]} with the base, {evidence.base[:7]}, {added}."
        if proof.output:
            without = " without the fix" if proof.result is ProofResult.PROVEN else ""
            yield from (f"The end of its output{without}:", _block(proof.output))
    shown = sorted((each for each in evidence.verified if each.output), key=lambda each: -each.result.severity)
    for each in shown[:MOST_OUTPUTS]:
        yield from (f"The end of the output of {_code(each.command)}:", _block(each.output))
    if len(evidence.changed_tests) > MOST_NAMED:
        files = _some([_code(each.path) for each in evidence.changed_tests], MOST_LISTED)
        yield f"The tests and configuration that it alters: {files}."


def named(names: Sequence[str], most: int = MOST_NAMED) -> str:
    return _some([_code(name) for name in names], most)


def _some(texts: Sequence[str], most: int) -> str:
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def _code(text: str) -> str:
    line = one_line(text, LONGEST_CODE) or "…"
    ticks = backticks_around(line, fewest=1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def _block(output: str) -> str:
    end = last(output, LONGEST_OUTPUT)
    lines = end.splitlines()[end != output and "\n" in end :]
    # Indented, so that it stays code if a person's edit has removed the fence.
    text = textwrap.indent(host_section.without_imitation("\n".join(lines)), "    ")
    fence = backticks_around(text)
    return f"{fence}text\n{text}\n{fence}"
