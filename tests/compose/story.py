"""The steps of an installation's life. Each is done as the guides say, and raises Failure if its result is wrong."""

import re
import time

from tests.compose import backups
from tests.compose.engine import docker, expect

WAIT_SECONDS = 1800  # enough for an engine in an emulated machine
WORK = "/var/lib/superagent/work"
TOOLCHAINS = ["python", "uv", "node", "npm", "pnpm", "yarn", "git-lfs", "chromium", "cc"]


def until(what, look):
    deadline = time.monotonic() + WAIT_SECONDS
    while not (found := look()):
        expect(time.monotonic() < deadline, f"Waited {WAIT_SECONDS} s for {what}.")
        time.sleep(2)
    return found


class Story:
    def __init__(self, project, outside, person):
        self.project, self._outside, self._person = project, outside, person
        self._token = ""

    def start(self, *options):
        self.project.up(*options)
        self._person.use(self.project.text("port", "web", "8000"))

    def create_the_first_account(self):
        link = re.search(r"one-time link\D*?(http\S+)", self.project.text("logs", "web"))
        expect(link, "The web role's log has no one-time link.")
        expect("first-run" in self._person.create_account(link[1]), "The link did not lead to the checklist.")
        expect(self._person.status_of(link[1].partition(":8000")[2]) != 200, "The link works a second time.")
        self._token = self.project.superagent("web", "token", "create", "compose-test")

    def configure(self):
        toml, variables = self._outside.configuration()
        passed = [word for name in variables for word in ("-e", name)]
        command = ["exec", "-T", *passed, "web", "superagent", "config", "apply", "-"]
        self.project.compose(*command, given=toml.encode(), variables=variables)

    def ask_the_doctor(self):
        said = self.project.superagent("executor", "doctor")
        for probe in ("sandbox", "browser", "disk", "database", "network", "model", "GitHub", "system"):
            expect(re.search(rf"^ok +{probe}:", said, re.MULTILINE), f"{probe} is not ok:\n{said}")
        expect("`python -m unittest` exited with 1" in said, f"The project's failing test was not run:\n{said}")

    def get_a_verified_pull_request(self):
        """Returns the Ticket's id."""
        ticket = self._ready(self._outside.ask("typo"))
        evidence = ticket["evidence"]
        results = [each["result"] for each in evidence["verified"]]
        expect((results, evidence["proof"]) == (["passed"], "proven"), f"The evidence is {evidence}.")
        expect(evidence["screens"], "There are no screens.")
        fixed = self._outside.read(ticket["pull_request"], "widgets/greeting.py")
        expect("Welcome to" in fixed, "The pull request does not hold the fix.")
        return ticket["id"]

    def open_the_preview(self, ticket):
        self._person.press(f"/tickets/{ticket}/preview/", {})
        page = until("the preview", lambda: self._person.preview(ticket))
        expect("Welcome to Widgets" in page, f"The preview shows {page}.")

    def work_on_a_second_executor(self):
        """Returns the versions of the toolchains, as the worker saw them."""
        layers = self._in_work_directory("ls layers/*")
        self.start("--scale=executor=2")
        first, second = self.project.containers("executor")
        docker("stop", first["Id"])
        ticket = self._ready(self._outside.ask("survey"))
        log = docker("logs", second["Id"]).stderr.decode()
        expect(f'"work": "turn {ticket["id"]}"' in log, "The second executor did not take the turn.")
        expect(self._in_work_directory("ls layers/*") == layers, "The second executor built a layer of its own.")
        survey = self._outside.read(ticket["pull_request"], "survey.txt")
        found = dict(line.partition(": ")[::2] for line in survey.splitlines())
        expect(found["home"] == "overlay", f"The Ticket's home is no overlay:\n{survey}")
        expect(all(re.search(r"\d+\.\d+", found[name]) for name in TOOLCHAINS), f"A toolchain is missing:\n{survey}")
        self.start("--scale=executor=1")
        return [found[name] for name in TOOLCHAINS]

    def back_up_and_restore(self):
        """Returns the number of rows."""
        tickets, backup = self._tickets(), backups.take(self.project)
        self.project.superagent("web", "token", "create", "made after the backup")
        rows = backups.count_equal_rows(backup, backups.restore(self.project, backup))
        self.start()
        expect(self._person.sign_in() == "/", "The password no longer works.")
        now = self._tickets()
        expect(now == tickets, f"The API showed {tickets}, and shows {now}.")
        return rows

    def forbid_the_sandbox(self, override):
        """Returns what the health check says."""
        done = self.project.with_override(override).up(check=False)
        [executor] = self.project.containers("executor")
        health = executor["State"]["Health"]
        expect(done.returncode and health["Status"] == "unhealthy", f"The executor is {health['Status']}.")
        said = health["Log"][-1]["Output"].strip()
        expect("sandbox cannot start" in said, f"The health check says: {said}")
        expect("sandbox cannot start" in self.project.text("logs", "executor"), "The executor's log does not say so.")
        return said

    def leave_a_ticket_open(self):
        """Returns the Ticket. Its worker leaves a file in its clone that is in no commit."""
        return self._ready(self._outside.ask("note"))

    def go_on_with(self, ticket):
        [now] = (each for each in self._rows("tickets") if each["id"] == ticket["id"])
        kept = ("name", "stage", "mandate", "pull_request", "spend")
        expect(all(now[key] == ticket[key] for key in kept), f"The Ticket was {ticket}, and is {now}.")
        expect(self._person.status_of("/") == 200, "The person's session has ended.")
        self._outside.follow_up(ticket["pull_request"])
        draft = until("the second push", lambda: self._outside.read(ticket["pull_request"], "DRAFT.md"))
        expect(draft == "kept\n", f"The file that the worker had left holds {draft}.")

    def _ready(self, request):
        """Waits for the Ticket that the message at this address starts, and returns it once it awaits review."""

        def look():
            triggers = {each["id"] for each in self._rows("triggers") if each["url"] == request}
            decisions = [each for each in self._rows("decisions") if triggers & set(each["triggers"])]
            expect(all(each["kind"] == "accept" for each in decisions), f"The request was not accepted: {decisions}")
            ids = [each["ticket"] for each in decisions]
            tickets = [each for each in self._rows("tickets") if each["id"] in ids]
            return next((each for each in tickets if not str(each["stage"]).startswith(("working", "idle"))), None)

        ticket = until("a pull request", look)
        expect(ticket["stage"] == "person/review", f"The Ticket is {ticket}. In the queue: {self._rows('attention')}")
        return ticket

    def _tickets(self):
        """Without the attention that each has taken, as that grows with the clock."""
        return [each | {"attention": None} for each in self._rows("tickets")]

    def _rows(self, resource):
        return self._person.rows(resource, self._token)

    def _in_work_directory(self, command):
        return self.project.text("exec", "-T", f"--workdir={WORK}", "worker", "sh", "-c", command)
