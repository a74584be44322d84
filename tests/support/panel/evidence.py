"""This gives a made-up Ticket evidence of every kind."""

import io

from PIL import Image

from superagent.core.tickets.evidence_record import (
    ChangedTest,
    Evidence,
    Proof,
    ProofRequest,
    Remark,
    Screen,
    ScreensRequest,
    Verified,
)
from superagent.core.tickets.lifecycle import head_evidence
from superagent.core.tickets.models import Screenshot, Ticket

COMMIT, BASE = "9be01d47c2" * 4, "3f1c2aa9be" * 4


def give(ticket, **findings):
    row = head_evidence.store(ticket, Evidence(commit=COMMIT, base=BASE, **findings))
    Ticket.objects.filter(id=ticket.id).update(evidence=row)


def proven(command="pytest tests/test_paging.py", output="1 failed in 0.41s"):
    return {
        "verified": [Verified(command=each, result="passed") for each in ("pytest", "ruff check .")],
        "proof_request": ProofRequest(command=command, tests=[command.split()[-1]]),
        "proof": Proof(result="proven", output=output),
    }


def give_everything(ticket, text=""):
    """`text` takes the place of all that a repository or a worker can choose."""
    for name, colour in {"before.png": "lavender", "after.png": "honeydew"}.items():
        Image.new("RGB", (1280, 800), colour).save(file := io.BytesIO(), "PNG")
        Screenshot.objects.create(ticket=ticket, name=name, data=file.getvalue())
    tests = {kind: [text or f"tests/test_csv.py::test_{kind}"] for kind in ("failing", "failing_on_base", "flaky")}
    findings = proven(*filter(None, [text, text])) | {
        "verified": [
            Verified(command=text or "pytest", result="failed", output=text or "3 failed, 209 passed", **tests),
            Verified(command="pnpm test", result="not_verified", remark=Remark.RAN_OUT_OF_TIME(seconds=600)),
        ],
        "screens_request": ScreensRequest(command=text or "pnpm dev", port=5173, pages=["/orders"]),
        "screens": [Screen(page=text or "/orders", before="before.png", after="after.png")],
        "changed_tests": [ChangedTest(path=text or "tests/test_csv.py", lost=[text or "test_old_format"])],
    }
    give(ticket, **findings)
