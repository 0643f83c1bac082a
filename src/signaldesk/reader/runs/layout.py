"""Where a run's files lie within its folder."""

STATE = "run-state.json"
REPORT = "run-report.json"
PAYLOAD = "candidates/openclaw-delivery-payload.json"
BRIEF = "candidates/digest-brief.json"
RAW = "raw/freshrss.raw.json"

MAIN = {"run_state": STATE, "run_report": REPORT, "delivery_payload": PAYLOAD, "digest_brief": BRIEF, "raw": RAW}


def item_file(folder: str, position: int, kind: str) -> str:
    return f"{folder}/item-{position:02d}.{kind}.json"


def extracted(position: int) -> str:
    return item_file("extracted", position, "extracted")
