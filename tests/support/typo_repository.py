"""This is a toy repository with a typo, and a model that fixes it. It has no manifest, so nothing is set up."""

from superagent.demo.standins.model import Call, Reply, in_order, tool

FILES = {
    "README.md": "# Widgets\n\n`sh greet.sh NAME` greets a customer. `sh test.sh` checks it.\n",
    "greet.sh": 'echo "Welcom to Widgets, $1!"\n',
    "test.sh": '[ "$(sh greet.sh Ada)" = "Welcome to Widgets, Ada!" ] && echo passed || { echo FAILED; exit 1; }\n',
}
TITLE = "The greeting has a typo"
REPORT = 'Customers are greeted with "Welcom". It should say "Welcome".'

_worker = in_order(
    tool("acknowledge", text="I'll correct the greeting and run the test."),
    tool("shell", command="sh test.sh; grep -n Welcom greet.sh"),
    tool("read_file", path="greet.sh"),
    tool("edit_file", path="greet.sh", old="Welcom to", new="Welcome to"),
    tool("shell", command="sh test.sh && git commit -qam 'Fix the typo in the greeting'"),
    tool(
        "publish", title="Fix the typo in the greeting", body="`sh test.sh` failed before and passes now.\n\nFixes #1"
    ),
    tool("report", status="ready", summary='The greeting now says "Welcome", and its test passes.'),
)


def script(call: Call) -> Reply:
    if "route" in call.tools:
        return tool(
            "route",
            action="accept",
            reason="The request asks for the typo that the issue describes to be fixed.",
            title="Fix the typo in the greeting",
            scope='Change "Welcom" to "Welcome" in the greeting, and nothing else.',
        )
    return _worker(call)
