from functools import wraps

from flask import abort, g, session


def login_required(view):
    @wraps(view)
    def guarded(*args, **kwargs):
        if "account_id" not in session:
            abort(401)
        g.account_id = int(session["account_id"])
        return view(*args, **kwargs)

    return guarded
