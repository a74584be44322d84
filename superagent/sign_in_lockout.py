"""How many failed sign-ins lock a person out, and for how long. These are django-axes' settings."""

from datetime import timedelta

# By name and address together: behind a proxy all share one address, and one person's typos must not lock out the rest.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True  # sign-ins are in the audit record
AXES_LOCKOUT_TEMPLATE = "panel/locked_out.html"
