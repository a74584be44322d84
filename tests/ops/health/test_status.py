from superagent.cli.commands import status
from tests.support.panel.factories import TicketFactory, install


def test_status_lists_needs_and_problems_as_plain_lines(db, redis_server, capsys):
    install()
    status.run()
    assert capsys.readouterr().out.startswith("Nothing needs a person.\n\nProblems: 1\n  No background work")
    ticket = TicketFactory(stage="person/answer", title="A \x1b[2Jtitle", question="Which\none?")
    status.run()
    heading, first, question, *_ = capsys.readouterr().out.splitlines()
    assert (heading, question) == ("Needs a person: 1", "    Which one?")
    assert f": A \ufffd[2Jtitle ({ticket.thread.name}, Ticket {ticket.id}, 0 minutes)" in first
