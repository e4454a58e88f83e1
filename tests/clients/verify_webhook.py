"""Checks a delivery with the Standard Webhooks library, and that an altered one fails."""

import json
import sys
from pathlib import Path

from standardwebhooks import Webhook, WebhookVerificationError

sent = json.loads(Path(sys.argv[1]).read_text())
webhook = Webhook(sent["secret"])
assert webhook.verify(sent["body"], sent["headers"])["type"] == "plan.review_needed"
try:
    webhook.verify(sent["body"].replace("shop", "shed"), sent["headers"])
except WebhookVerificationError:
    sys.exit(0)
sys.exit("an altered body was accepted")
