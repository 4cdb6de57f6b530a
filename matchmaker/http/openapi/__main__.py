"""`python -m matchmaker.http.openapi` prints the document, with no server and no Redis."""

import json

from matchmaker.client import AsyncClient
from matchmaker.http.app import create_app
from matchmaker.http.keys import Keys

print(json.dumps(create_app(AsyncClient(), Keys()).openapi(), indent=2))
