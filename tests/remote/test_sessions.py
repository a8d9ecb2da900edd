"""Which of a machine's doings its server lists as sessions."""


def test_a_conversation_is_listed_and_a_command_is_not(ana, hers):
    ana.run("learn", "Deploys go out on Fridays.")
    hers.learn("Invoices are never deleted.")
    assert hers.inspect("sessions")["sessions"] == []
    ana.hook(ana.session().user("Fix the login form.").answer("Fixed."), "Stop")
    assert [row["client"] for row in hers.inspect("sessions")["sessions"]] == ["claude"]
