from django.apps.registry import Apps
from django.db import migrations


def end_first_run(apps: Apps, _editor: object) -> None:
    """The checklist's last step asks for a mention, which an installation that has worked need not have had."""
    if apps.get_model("tickets", "Report").objects.filter(status="ready").exists():
        apps.get_model("ops", "FirstRunEnd").objects.get_or_create(id=1)


def probe_again(apps: Apps, _editor: object) -> None:
    """These results did not compare the agent's login with its credentials, or with the allowed list."""
    for result in apps.get_model("ops", "ProbeResult").objects.filter(name__in=["github", "allowed"]):
        apps.get_model("work", "Work").objects.get_or_create(kind="probe", key=result.name, defaults={"queue": "evals"})


class Migration(migrations.Migration):
    dependencies = [("ops", "0003_identities"), ("tickets", "0005_evidence"), ("work", "0005_deaths")]
    operations = [
        migrations.RunPython(end_first_run, migrations.RunPython.noop),
        migrations.RunPython(probe_again, migrations.RunPython.noop),
    ]
