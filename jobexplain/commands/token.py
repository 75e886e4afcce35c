"""`jobexplain token`."""

from argparse import Namespace

from jobexplain.model.errors import BadInput
from jobexplain.startup import start_django


def run(options: Namespace) -> None:
    start_django()
    from reports.accounts.local import account  # these need Django to be set up
    from reports.accounts.tokens import new_token

    user = account(options.user)
    if not user.is_active:
        raise BadInput(f"The account {user.username} is disabled. Staff can enable it on the Accounts page.")
    if options.staff:
        user.is_staff = True
        user.save(update_fields=["is_staff"])
    print(new_token(user, "from the command line"))
