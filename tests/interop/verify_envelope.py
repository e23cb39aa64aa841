"""verify_envelope.py ENVELOPE PUBLIC_KEY: exits with 0 if securesystemslib verifies the DSSE envelope."""

import json
import sys
from pathlib import Path

from cryptography.hazmat.primitives.serialization import load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import SSlibKey

envelope = Envelope.from_dict(json.loads(Path(sys.argv[1]).read_text()))
key = SSlibKey.from_crypto(load_pem_public_key(Path(sys.argv[2]).read_bytes()))
try:
    envelope.verify([key], 1)
except VerificationError:
    sys.exit(1)
