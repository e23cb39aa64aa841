"""Routes for the reports that the nightly job writes for each account."""

from pathlib import Path

from flask import Blueprint, g, jsonify

from .auth import login_required

REPORTS = Path("/srv/reports")
routes = Blueprint("files", __name__)


def account_folder():
    return REPORTS / str(g.account_id)


@routes.get("/reports")
@login_required
def list_reports():
    return jsonify(sorted(path.name for path in account_folder().glob("*")))
